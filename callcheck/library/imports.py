"""Import statements as data, and written out again in the order and form that ruff wants."""

import ast
import sys
from collections.abc import Collection, Iterable
from itertools import groupby
from typing import NamedTuple

WIDTH = 100


class Import(NamedTuple):
    """One imported thing. `name` is empty for `import module`, and a relative module has dots."""

    module: str
    name: str = ""
    alias: str = ""

    @property
    def binds(self) -> str:
        return self.alias or self.name or self.module.partition(".")[0]

    @property
    def item(self) -> str:
        return (self.name or self.module) + (f" as {self.alias}" if self.alias else "")


def read(node: ast.Import | ast.ImportFrom) -> list[Import]:
    if isinstance(node, ast.Import):
        return [Import(each.name, "", each.asname or "") for each in node.names]
    module = "." * node.level + (node.module or "")
    return [Import(module, each.name, each.asname or "") for each in node.names]


def statements(imports: Iterable[Import], width: int = WIDTH) -> list[str]:
    """One statement for each module's plain names, and one for each import of any other kind."""

    def by_kind(each: Import) -> tuple[bool, bool, str]:
        constant = len(each.name) > 1 and each.name.isupper()
        return not constant, not each.name[:1].isupper(), each.name.lower()

    def furthest_first(group: list[Import]) -> tuple[object, ...]:
        module, bare = group[0].module, group[0].module.lstrip(".")
        return bool(group[0].name), len(bare) - len(module), bare.lower(), by_kind(group[0])

    groups: dict[object, list[Import]] = {}
    for each in sorted(sorted(set(imports)), key=by_kind):
        alone = each.alias or each.name in ("", "*")
        groups.setdefault(each if alone else each.module, []).append(each)

    written = []
    for group in sorted(groups.values(), key=furthest_first):
        start = f"from {group[0].module} import " if group[0].name else "import "
        line = start + ", ".join(each.item for each in group)
        wrapped = start + "(\n" + "".join(f"    {each.item},\n" for each in group) + ")"
        written.append(wrapped if len(line) > width and group[0].name else line)
    return written


def block(imports: Iterable[Import], own: Collection[str]) -> str:
    """The top of a file. `own` names the project's packages."""

    def section(each: Import) -> int:
        top = each.module.partition(".")[0]
        kinds = [top == "__future__", top in sys.stdlib_module_names, False, top in own, not top]
        return kinds.index(True) if any(kinds) else 2

    sections = groupby(sorted(imports, key=section), section)
    return "\n\n".join("\n".join(statements(group)) for _, group in sections)
