"""Python source as top-level pieces, so that one can be changed and the rest left as it was."""

import ast
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from symtable import symtable

Import = ast.Import | ast.ImportFrom
Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(frozen=True)
class Piece:
    node: ast.stmt
    name: str  # what it defines; for an import, its own text; otherwise empty
    text: str
    comments: list[str]  # the lines of comment just above it
    start: int  # where `text` starts and ends, in lines from 0
    end: int

    @property
    def is_blank(self) -> bool:
        """A function as the starter gives it: a docstring, and `raise NotImplementedError`."""
        if not isinstance(self.node, Function):
            return False
        body = self.node.body[ast.get_docstring(self.node) is not None :]
        return [*map(ast.unparse, body)] == ["raise NotImplementedError"]

    @cached_property
    def uses(self) -> set[str]:
        """The module's names that it mentions. A function's own variables are none of them."""
        names = {node.id for node in ast.walk(self.node) if isinstance(node, ast.Name)}
        if isinstance(self.node, Function):
            with suppress(SyntaxError):  # Some faults that a parser lets through show up here.
                return names & globals_in(self.text)
        return names

    @property
    def calls(self) -> set[str]:
        called = (node.func for node in ast.walk(self.node) if isinstance(node, ast.Call))
        return {each.id for each in called if isinstance(each, ast.Name)}

    @property
    def binds(self) -> set[str]:
        if isinstance(self.node, Import):
            return {(alias.asname or alias.name).partition(".")[0] for alias in self.node.names}
        return set(self.name.split())

    @property
    def imports(self) -> set[tuple[str, str, str | None]]:
        if not isinstance(self.node, Import):
            return set()
        module = getattr(self.node, "module", "") or ""
        return {(module, alias.name, alias.asname) for alias in self.node.names}


def globals_in(text: str) -> set[str]:
    scopes = [symtable(text, "piece", "exec")]
    found = set(scopes[0].get_identifiers())
    for scope in scopes:
        scopes += scope.get_children()
        found |= {symbol.get_name() for symbol in scope.get_symbols() if symbol.is_global()}
    return found


def name_of(node: ast.stmt) -> str:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return name
        case ast.Import() | ast.ImportFrom():
            return ast.unparse(node)
        case ast.Assign() | ast.AnnAssign():
            names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
            targets = node.targets if isinstance(node, ast.Assign) else [node.target]
            inside = {id(each) for target in targets for each in ast.walk(target)}
            return " ".join(x.id for x in names if id(x) in inside and type(x.ctx) is ast.Store)
    return ""


def split(text: str) -> Iterator[Piece]:
    lines, nodes, floor = text.split("\n"), ast.parse(text).body, 0
    starts = [min(x.lineno for x in [n, *getattr(n, "decorator_list", [])]) - 1 for n in nodes]
    for node, start, limit in zip(nodes, starts, [*starts[1:], len(lines)], strict=False):
        end = node.end_lineno or start
        if start < floor or limit < end:  # It shares a line, so it can't be replaced alone.
            yield Piece(node, "", ast.unparse(node), [], start, end)
        else:
            top = start
            while top > floor and lines[top - 1].startswith("#"):
                top -= 1
            inner = (n for n in range(end, limit) if lines[n].strip())
            for number in inner:  # An indented comment still belongs to the body.
                if not lines[number][0].isspace():
                    break
                end = number + 1
            own = "\n".join(lines[start:end]).rstrip()
            yield Piece(node, name_of(node), own, lines[top:start], start, end)
        floor = end


@lru_cache(maxsize=32)
def pieces_in(text: str) -> tuple[Piece, ...]:
    """Each panel of a page reads the same file, several times for one press."""
    return tuple(split(text))


class Source:
    """Each change returns a new `Source`."""

    def __init__(self, text: str) -> None:
        self.text, self.lines = text, text.split("\n")
        self.pieces = list(self.read_pieces())
        self.named = {piece.name: piece for piece in self.pieces if piece.name}  # the last wins

    def read_pieces(self) -> Iterable[Piece]:
        return pieces_in(self.text)

    def needed_by(self, roots: Iterable[Piece], but: Iterable[str] = ()) -> list[Piece]:
        """`roots` and the pieces that they use, directly or not, in this source's order."""
        found, excluded = list(roots), set(but)
        for piece in found:
            used = (x for x in self.pieces if x.binds & piece.uses and x.name not in excluded)
            found += [each for each in used if each not in found]
        return [piece for piece in self.pieces if piece in found]

    def spliced(self, start: int, end: int, lines: list[str]) -> "Source":
        return Source("\n".join([*self.lines[:start], *lines, *self.lines[end:]]))

    def replacing(self, new: Piece, outdated_comments: list[str]) -> "Source":
        old = self.named[new.name]
        comments = old.comments
        if dropped := {*outdated_comments, *new.comments}:
            kept = [line for line in old.comments if line not in dropped]
            comments = kept + new.comments
            comments = old.comments if sorted(comments) == sorted(old.comments) else comments
        return self.spliced(old.start - len(old.comments), old.end, [*comments, new.text])

    def adding(self, new: Piece, beside: str, before: bool) -> "Source":
        """An import joins the imports. Anything else goes next to `beside`, or else at the end."""
        lines = [*new.comments, new.text]
        if new.imports:
            at = self.end_of_imports(first="__future__" in new.name)
            return self.spliced(at, at, lines)
        if not (anchor := self.named.get(beside)):
            return Source(f"{self.text.rstrip()}\n\n\n" + "\n".join(lines) + "\n")
        at = anchor.start - len(anchor.comments) if before else anchor.end
        return self.spliced(at, at, [*lines, "", ""] if before else ["", "", *lines])

    def end_of_imports(self, first: bool) -> int:
        end = 0
        for piece in self.pieces:
            is_docstring = piece is self.pieces[0] and isinstance(piece.node, ast.Expr)
            if not (is_docstring or (piece.imports and not first)):
                break
            end = piece.end
        return end

    def without(self, name: str, own_comments: list[str]) -> "Source":
        old, end = self.named[name], self.named[name].end
        while not old.imports and end < len(self.lines) - 1 and not self.lines[end].strip():
            end += 1
        kept = [line for line in old.comments if line not in own_comments]
        return self.spliced(old.start - len(old.comments), end, kept)


def as_cell(pieces: Iterable[Piece]) -> str:
    text, after_import = "", False
    for piece in pieces:
        gap = "\n" if after_import and piece.imports else "\n\n\n"
        text += gap + "\n".join([*piece.comments, piece.text])
        after_import = bool(piece.imports)
    return text.lstrip("\n")
