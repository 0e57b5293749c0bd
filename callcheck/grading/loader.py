"""Loads a lesson's module afresh, on top of the solution's earlier lessons."""

import ast
import importlib
import linecache
import re
import sys
import unicodedata
from collections.abc import Sequence
from functools import lru_cache
from importlib.machinery import ModuleSpec
from itertools import count
from pathlib import Path
from types import CodeType, ModuleType
from typing import Any

from callcheck import IN_BROWSER, ROOT, CallcheckError
from callcheck.course import Lesson
from callcheck.course.syllabus import owner_of
from callcheck.files import MB, OverLimit, read_at_most
from callcheck.grading.imports import Forbid, ForbiddenImport
from callcheck.words import say

MODULE_BYTES = MB
LOOKALIKES = dict(zip("“”‘’【】。、《》", "\"\"''[].,<>", strict=True))  # which NFKC leaves alone
PACKAGE_NUMBERS = count(1)
LOADED_FILES: set[str] = set()  # frames in these files are the learner's own lines


class LoadError(CallcheckError):
    def __init__(self, message: str, line: str = "") -> None:
        super().__init__(message)
        self.line = line


def short_path(path: str | Path) -> str:
    path = Path(path)
    if IN_BROWSER and path.is_relative_to(ROOT / ".callcheck" / "backups"):  # as its page shows it
        return path.relative_to(ROOT / ".callcheck").as_posix()
    return path.relative_to(ROOT).as_posix() if path.is_relative_to(ROOT) else path.name


def quote_line(path: str | Path, number: int) -> str:
    linecache.checkcache(str(path))
    text = linecache.getline(str(path), number).strip()[:200]
    return f"{short_path(path)}:{number}\n{text}".strip()


def read_source(path: Path) -> str:
    def error_for(key: str, **values: object) -> LoadError:
        return LoadError(say(key, file=short_path(path), id=owner_of(path.name), **values))

    try:
        text = read_at_most(path, MODULE_BYTES).decode("utf-8-sig")
    except FileNotFoundError:
        raise error_for("grading.deleted") from None
    except OSError as error:
        raise error_for("grading.unreadable", cause=error.strerror) from None
    except OverLimit as error:
        raise error_for("grading.over_limit", cause=error) from None
    except UnicodeDecodeError:
        raise error_for("grading.encoding") from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


def syntax_fault(error: BaseException) -> str:
    """Python's own words, but for the punctuation that a full-width keyboard slips in."""
    if isinstance(error, SyntaxError) and error.text and error.offset:
        # After a number, the first releases of Python 3.11 point at its last digit.
        place = error.offset if error.msg.endswith(" literal") else error.offset - 1
        typed = error.text[place : place + 1]
        plain = LOOKALIKES.get(typed) or unicodedata.normalize("NFKC", typed)
        if plain != typed and plain.isascii() and not plain.isalnum():
            return say("grading.full_width", typed=typed, plain=plain)
    return str(getattr(error, "msg", error))


@lru_cache(maxsize=64)
def compiled(source: str, path: Path, module: str, packages: tuple[str, ...]) -> CodeType:
    try:
        tree = Forbid(module, packages).visit(ast.parse(source, str(path)))
        code: CodeType = compile(tree, str(path), "exec", dont_inherit=True)
    except (SyntaxError, ValueError) as error:
        cause, number = syntax_fault(error), getattr(error, "lineno", None) or 1
        raise LoadError(say("grading.syntax", cause=cause), quote_line(path, number)) from None
    except (RecursionError, MemoryError):
        raise LoadError(say("grading.too_deep", file=short_path(path))) from None
    return code


class Package:
    """A package of the learner's files that shares nothing with any earlier load of them.

    It is a finder and a loader. Their base classes, in importlib.abc, are slow to import.
    """

    def __init__(self, files: dict[str, Path], packages: Sequence[str]) -> None:
        self.name = f"learner{next(PACKAGE_NUMBERS)}"
        self.files, self.packages = files, tuple(packages)
        self.imported = [self.name]
        sys.modules[self.name] = package = ModuleType(self.name)
        package.__path__ = []
        sys.meta_path.insert(0, self)
        if str(ROOT) not in sys.path:  # verify.py takes it off, but solution/ is there
            sys.path.append(str(ROOT))

    def find_spec(
        self, fullname: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        loader: Any = self
        return ModuleSpec(fullname, loader) if fullname.startswith(f"{self.name}.") else None

    def create_module(self, spec: ModuleSpec) -> None:
        """Python makes the usual kind."""

    def exec_module(self, module: ModuleType) -> None:
        self.imported.append(module.__name__)
        name = module.__name__.partition(".")[2]
        if path := self.files.get(name):
            vars(module).update(__file__=str(path), __forbidden_import__=ForbiddenImport)
            LOADED_FILES.add(str(path))
            exec(compiled(read_source(path), path, name, self.packages), vars(module))
        else:
            # The very same module, so that a test's `Tool` is the learner's `Tool`.
            sys.modules[module.__name__] = importlib.import_module(f"solution.{name}")

    def forget(self) -> None:
        """So that a process which checks many times doesn't slow down."""
        sys.meta_path.remove(self)
        for name in self.imported:
            sys.modules.pop(name, None)


def unload(module: ModuleType) -> None:
    if isinstance(package := vars(module).get("__loader__"), Package):
        package.forget()


def own_files(lesson: Lesson, source: Path) -> dict[str, Path]:
    """The learner's files that a check of this lesson runs, by module name."""
    # A module from elsewhere, such as a catalogued answer, has no earlier lessons beside it.
    together = lesson.together and source.parent.name == "starter"
    modules = sorted(lesson.solution.parent.glob("l[0-9][0-9]_*.py")) if together else []
    beside = {x.stem: source.with_name(x.name) for x in modules if x.stem < lesson.module}
    return beside | {lesson.module: source} | lesson.beside(source)


def load(lesson: Lesson, source: Path) -> ModuleType:
    package = Package(own_files(lesson, source), lesson.imports)
    try:
        return importlib.import_module(f"{package.name}.{lesson.module}")
    except BaseException as error:
        package.forget()
        # An earlier module can pass without a given name, such as a type, that a later one needs.
        path = str(error.path) if isinstance(error, ImportError) else ""
        if path in LOADED_FILES and (wanted := re.match(r"cannot import name '(\w+)'", str(error))):
            raise missing(wanted[1], path, owner_of(Path(path).name)) from None
        raise


def missing(name: str, path: str, lesson_id: str) -> LoadError:
    return LoadError(say("grading.missing", name=name, file=short_path(path), id=lesson_id))


def check_names(lesson: Lesson, module: ModuleType) -> None:
    for name in lesson.requires:
        if not callable(getattr(module, name, None)):
            raise missing(name, module.__file__ or "", lesson.id)
