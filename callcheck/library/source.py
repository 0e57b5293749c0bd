"""A module as its top-level statements, each with its own text, so that some can be left out."""

import ast
import re
import symtable
import sys
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, cached_property

from callcheck.library import imports
from callcheck.library.imports import Import

DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
Move = Callable[[Import], Import]


@dataclass(frozen=True, eq=False)
class Statement:
    text: str  # with the comments above it
    gap: int  # how many blank lines stood above that
    tree: ast.Module
    binds: set[str]
    uses: set[str]

    @cached_property
    def imports(self) -> list[Import]:
        nodes = (node for node in ast.walk(self.tree) if isinstance(node, IMPORTS))
        return [each for node in nodes for each in imports.read(node)]

    @property
    def is_definition(self) -> bool:
        return isinstance(self.tree.body[0], DEFINITIONS)

    def moved(self, move: Move) -> str:
        """The text, with each import in it pointed at its module's new place."""
        lines = self.text.encode().split(b"\n")  # since ast counts columns in bytes
        nodes = [node for node in ast.walk(self.tree) if isinstance(node, IMPORTS)]
        for node in sorted(nodes, key=lambda x: (x.lineno, x.col_offset), reverse=True):
            if (new := [*map(move, imports.read(node))]) != imports.read(node):
                first, last = node.lineno - 1, (node.end_lineno or node.lineno) - 1
                before, after = lines[first][: node.col_offset], lines[last][node.end_col_offset :]
                text = "; ".join(imports.statements(new, sys.maxsize))
                lines[first : last + 1] = [before + text.encode() + after]
        return b"\n".join(lines).decode()


@dataclass(frozen=True)
class Module:
    docstring: str  # as it is written, quotes and all
    imports: list[Import]  # those at its top
    body: list[Statement]

    def text(self, move: Move, own: Collection[str]) -> str:
        top = filter(None, [self.docstring, imports.block(map(move, self.imports), own)])
        text, before = "\n\n".join(top), None
        for each in self.body:
            apart = each.is_definition or (before and before.is_definition)
            gap = 2 if apart else each.gap if before else 1
            text, before = text + "\n" * (gap + 1) + each.moved(move), each
        return text.lstrip("\n") + "\n"


@cache
def parse(source: str) -> Module:
    tree, lines = ast.parse(source), source.split("\n")
    docstring, top, done = "", [], 0
    body: list[Statement] = []
    if ast.get_docstring(tree) is not None:
        docstring = ast.get_source_segment(source, tree.body[0]) or ""
    # Statements that share a line stay together.
    ends = {node.end_lineno or node.lineno for node in tree.body}
    ends -= {line for node in tree.body for line in range(node.lineno, node.end_lineno or 0)}
    for end in sorted(ends):
        text, done = "\n".join(lines[done:end]), end
        bare = re.sub(r"\A\s*\n", "", text)
        each = statement(bare, gap=text.count("\n") - bare.count("\n"))
        parts = each.tree.body
        if not body and all(isinstance(node, IMPORTS) for node in parts):
            top += each.imports
        elif not (docstring and end == min(ends) and len(parts) == 1):
            body.append(each)
    return Module(docstring, top, body)


def statement(text: str, gap: int) -> Statement:
    tree, table = ast.parse(text), symtable.symtable(text, "module", "exec")
    binds = {x.get_name() for x in table.get_symbols() if x.is_assigned() or x.is_imported()}
    return Statement(text, gap, tree, binds, {*globals_in(table), *quoted_in(tree)})


def globals_in(table: symtable.SymbolTable) -> Iterator[str]:
    """A function's own variable is no use of the module's name, though they be spelt alike."""
    for symbol in table.get_symbols():
        if symbol.is_global() or not isinstance(table, symtable.Function):
            yield from [symbol.get_name()] * symbol.is_referenced()
    for inner in table.get_children():
        yield from globals_in(inner)


def quoted_in(tree: ast.AST) -> Iterator[str]:
    """The types that are named in strings, as in `-> "Run"` or `Callable[["Agent"], None]`."""
    for node in ast.walk(tree):
        for field in {"annotation", "returns", "slice"}.intersection(node._fields):
            for part in ast.walk(getattr(node, field) or ast.Pass()):
                if isinstance(part, ast.Constant) and isinstance(part.value, str):
                    word = r"\b[A-Z]\w*" if field == "slice" else r"\w+"
                    yield from re.findall(word, part.value)
