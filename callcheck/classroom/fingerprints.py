"""A module as the set of short runs of syntax that its writer added to the starter."""

import ast
import builtins
from collections.abc import Iterator
from functools import cache

from callcheck.course import Lesson, find
from callcheck.files import decode

RUN = 6  # nodes of the syntax tree
Fingerprint = frozenset[int]
UNPARSED = (SyntaxError, ValueError, RecursionError, MemoryError)


def fingerprint(source: bytes, lesson: Lesson) -> Fingerprint:
    """Empty for a module that doesn't parse."""
    files = lesson.blank_starter, *lesson.given_modules
    has_blank, runs = starter_of(*(path.read_bytes() for path in files))
    try:
        tree = ast.parse(decode(source))
        # Given code is left out by name, since an older starter's may differ from today's.
        given = set(marked_as_given(tree))
        own = [x for name, x in parts(tree) if has_blank.get(name, name.split(".")[0] not in given)]
        return runs_in(tree, own) - runs
    except UNPARSED:
        return frozenset()


@cache
def starter_of(blank: bytes, *given: bytes) -> tuple[dict[str, bool], Fingerprint]:
    """Whether each of its definitions has a blank to fill, and the runs that it comes with."""
    found = [*parts(tree := ast.parse(decode(blank)))]
    has_blank = {name: "NotImplementedError" in ast.unparse(node) for name, node in found if name}
    imports = (node for node in tree.body if isinstance(node, ast.ImportFrom) and node.level)
    # What it imports, and what is now in a given module, an older starter may have defined.
    moved = (name for source in given for name, _ in parts(ast.parse(decode(source))) if name)
    has_blank = dict.fromkeys(moved, False) | has_blank
    has_blank |= {alias.name: False for node in imports for alias in node.names}
    return has_blank, runs_in(tree, [node for _, node in found])


def marked_as_given(tree: ast.Module) -> Iterator[str]:
    """As a helper or a class is that was in an older starter, and has since moved or changed."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            is_given = (ast.get_docstring(node) or "").startswith("Given.")
            if is_given:
                yield node.name


def parts(scope: ast.Module | ast.ClassDef, prefix: str = "") -> Iterator[tuple[str, ast.stmt]]:
    """Each function, method and other statement, with the name that it defines, if any."""
    for node in scope.body:
        match node:
            case ast.ClassDef(name):
                yield from parts(node, f"{prefix}{name}.")
            case (
                ast.FunctionDef(name)
                | ast.AsyncFunctionDef(name)
                | ast.Assign([ast.Name(name)])
                | ast.AnnAssign(ast.Name(name))
            ):
                yield prefix + name, node
            case _:
                yield "", node


def runs_in(tree: ast.Module, own: list[ast.stmt]) -> Fingerprint:
    imported = {
        alias.asname or alias.name.partition(".")[0]: alias.name.rpartition(".")[2]
        for node in ast.walk(tree)
        if isinstance(node, ast.Import | ast.ImportFrom)
        for alias in node.names
    }
    lines = [list(tokens(node, imported)) for node in own]
    return frozenset(
        hash(tuple(line[n : n + RUN])) for line in lines for n in range(len(line) - RUN + 1)
    )


def tokens(node: ast.AST, imported: dict[str, str]) -> Iterator[str]:
    """Without what is cheap to change: own names, wording, hints, prints and styles of import."""
    children = ast.iter_child_nodes(node)
    match node:
        case ast.Import() | ast.ImportFrom() | ast.Pass() | ast.Load() | ast.Store():
            return
        case ast.Expr(ast.Constant() | ast.Call(ast.Name("print"))) | ast.AnnAssign(value=None):
            return
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            children = iter(node.body)
        case ast.AnnAssign(target, _, ast.expr() as value):
            yield "Assign"
            children = iter([target, value])
        case ast.Name(name):
            yield imported.get(name, name if name in vars(builtins) else "_")
        case ast.Attribute(owner, name):
            yield name
            if is_imported(owner, imported):  # `copy.deepcopy` is `deepcopy`
                return
        case ast.JoinedStr():
            yield "text"
            return
        case ast.Constant(constant):
            yield "text" if isinstance(constant, str) and " " in constant else repr(constant)
        case _:
            yield type(node).__name__
    for child in children:
        yield from tokens(child, imported)


def is_imported(node: ast.expr, imported: dict[str, str]) -> bool:
    while isinstance(node, ast.Attribute):
        node = node.value
    return isinstance(node, ast.Name) and node.id in imported


@cache
def reference_of(lesson_id: str) -> Fingerprint:
    lesson = find(lesson_id)
    return fingerprint(lesson.solution.read_bytes(), lesson)


def is_copy(source: bytes, lesson: Lesson) -> bool:
    """All of the reference's own code is there, whatever has been put beside it."""
    reference = reference_of(lesson.id)
    return bool(reference) and reference <= fingerprint(source, lesson)
