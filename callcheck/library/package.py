"""The package: what its public names need of the course's modules, each in its new place."""

import ast
import re
import tomllib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from os.path import commonprefix
from textwrap import indent

from callcheck import ROOT
from callcheck.grading.loader import read_source
from callcheck.library import source
from callcheck.library.imports import Import, block
from callcheck.library.prose import without_course
from callcheck.library.pruning import ALL, Need, need_for, prune
from callcheck.library.source import Module

HOME = "solution"  # the package's name in the course


def reference() -> dict[str, str]:
    return {path.stem: read_source(path) for path in sorted(ROOT.glob(f"{HOME}/*.py"))}


def number_of(module: str) -> int | None:
    return int(found[1]) if (found := re.match(r"l(\d\d)_", module)) else None


@dataclass
class Package:
    name: str
    sources: dict[str, str]  # by the module's name in the course
    users: Iterable[str] = ()  # the sources of tests, which may import more than the public names

    def __post_init__(self) -> None:
        """Raise `Lacking` if a module hasn't a name that is needed."""
        plan = tomllib.loads(read_source(ROOT / HOME / "library.toml"))
        self.commands, self.folders, self.plan = plan["commands"], plan["folders"], plan["modules"]
        self.wording: dict[str, str] = plan["wording"]
        whole = {name: self.read(name) for name in self.sources if name != "__init__"}
        self.modules = prune(whole, self.needs(whole))

    @cached_property
    def public(self) -> list[Import]:
        found = (x for each in source.parse(self.sources["__init__"]).body for x in each.imports)
        return [each for each in found if each.module.startswith(".")]

    @cached_property
    def by_number(self) -> dict[int, str]:
        return {number: self.place(x) for x in self.plan if (number := number_of(x))}

    def reworded(self, text: str) -> str:
        for old, new in self.wording.items():
            text = text.replace(old, new)
        return text

    def read(self, module: str) -> Module:
        text = without_course(self.sources[module], number_of(module), self.by_number)
        found = source.parse(self.reworded(text))
        job = self.plan.get(module, {}).get("job")
        return replace(found, docstring=f'"""{job}"""') if job else found

    def needs(self, modules: dict[str, Module]) -> Iterator[Need]:
        yield from ((command, ALL, "") for command in self.commands)
        wanted = list(self.public)
        for node in (node for text in self.users for node in ast.walk(ast.parse(text))):
            if isinstance(node, ast.ImportFrom) and (node.module or "").startswith(f"{HOME}."):
                module = (node.module or "").removeprefix(HOME)
                wanted += [Import(module, each.name) for each in node.names]
        yield from (need for each in wanted for need in need_for(each, "", modules))

    def place(self, module: str) -> str:
        """Its dotted name inside the package."""
        return str(self.plan.get(module, {}).get("place", module))

    def path(self, module: str) -> str:
        return f"{self.name}/{self.place(module).replace('.', '/')}.py"

    def absolute(self, each: Import) -> Import:
        """An import from the course's package, as one from this. Any other stays as it is."""
        if each.module == HOME and each.name in self.sources:  # of a module, which has moved
            folder, _, name = f"{self.name}.{self.place(each.name)}".rpartition(".")
            return Import(folder, name, "" if each.binds == name else each.binds)
        return each._replace(module=self.renamed(each.module))

    def renamed(self, text: str) -> str:
        """Text in which the package and its modules have their new names."""

        def new(found: re.Match[str]) -> str:
            return self.name + (f".{self.place(found[1])}" if found[1] else "")

        return re.sub(rf"(?<![\w.]){HOME}\b(?:\.(\w+))?", new, text)

    def relative(self, each: Import, importer: str) -> Import:
        if not each.module.startswith("."):
            return each
        moved = self.absolute(each._replace(module=(HOME + each.module).rstrip(".")))
        here, there = self.path(importer).split("/")[:-1], moved.module.split(".")
        shared = len(commonprefix([here, there]))
        return moved._replace(module="." * (len(here) - shared + 1) + ".".join(there[shared:]))

    def text(self, module: str) -> str:
        return self.modules[module].text(lambda each: self.relative(each, module), ())

    def front(self) -> str:
        """The course's own `__init__.py`, with the modules' new places."""
        top = indent(block((self.relative(each, "__init__") for each in self.public), ()), "    ")
        text = re.sub(r"(?m)(^    from \..*\n)+", f"{top}\n", self.sources["__init__"])
        text = re.sub(r'(?m)(?<=^    ")\w+(?=": )', lambda found: self.place(found[0]), text)
        return self.reworded(text)

    def files(self) -> dict[str, str]:
        return {
            f"{self.name}/__init__.py": self.front(),
            f"{self.name}/py.typed": "",
            **{f"{self.name}/{x}/__init__.py": f'"""{job}"""\n' for x, job in self.folders.items()},
            **{self.path(module): self.text(module) for module in self.modules},
        }

    def needs_installed(self) -> set[str]:
        """The top-level names of everything that it imports from outside."""
        found = [x for module in self.modules.values() for x in module.imports]
        found += [x for each in self.modules.values() for part in each.body for x in part.imports]
        return {each.module.partition(".")[0] for each in found} - {""}
