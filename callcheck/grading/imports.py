"""What a learner's module may import: only what it will still have outside the course."""

import ast
import sys
from collections.abc import Iterator, Sequence

from callcheck import ROOT
from callcheck.course import is_lesson_module

CORE = ("openai",)  # any lesson may use it, whatever packages it declares


class ForbiddenImport(BaseException):
    """Not an `Exception`, so that the code which reports a tool's errors doesn't swallow it."""


def named_by(node: ast.Import | ast.ImportFrom) -> list[str]:
    source = getattr(node, "module", None)
    return [source] if source else [alias.name for alias in node.names]


def siblings_of(tree: ast.Module) -> Iterator[str]:
    """The modules beside this one that it imports."""
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.level:
            yield from named_by(node)


class Forbid(ast.NodeTransformer):
    """Makes each forbidden import raise if it is ever run. One that never runs does no harm."""

    def __init__(self, module: str, packages: Sequence[str]) -> None:
        self.module = module
        self.allowed = sys.stdlib_module_names | {*CORE, *packages}

    def allows(self, name: str, relative: bool) -> bool:
        if not relative:
            return not self.allowed.isdisjoint((name, name.partition(".")[0]))
        earlier = name[0] == self.module[0] and name < self.module
        allowed = earlier or f".{name}" in self.allowed or not is_lesson_module(name)
        return allowed and (ROOT / "solution" / f"{name}.py").is_file()

    def visit_Import(self, node: ast.Import | ast.ImportFrom) -> ast.stmt:
        for name in named_by(node):
            if not self.allows(name, relative=bool(getattr(node, "level", 0))):
                [refusal] = ast.parse(f"raise __forbidden_import__({name!r})").body
                for part in ast.walk(refusal):
                    ast.copy_location(part, node)
                return refusal
        return node

    visit_ImportFrom = visit_Import
