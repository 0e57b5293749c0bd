"""Ways to disguise a copied module, for testing the likeness check. Each edits a syntax tree."""

import ast
from collections.abc import Callable, Iterator

from callcheck.course import Lesson

Disguise = Callable[[ast.Module, Lesson], None]
Function = ast.FunctionDef | ast.AsyncFunctionDef
NAMED = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name", ast.AsyncFunctionDef: "name"}


def disguised(source: str, lesson: Lesson, *disguises: Disguise) -> str:
    """Comments and layout are lost on the way, whichever disguises are chosen."""
    for disguise in disguises:
        disguise(tree := ast.parse(source), lesson)
        source = ast.unparse(ast.fix_missing_locations(tree))
    return source


def blocks(tree: ast.AST) -> Iterator[list[ast.stmt]]:
    """Each list of statements inside a function."""
    inside = {x: 0 for f in ast.walk(tree) if isinstance(f, Function) for x in ast.walk(f)}
    for node in inside:
        for field in ("body", "orelse", "finalbody"):
            if isinstance(block := getattr(node, field, None), list) and block:
                yield block


def rename(tree: ast.Module, lesson: Lesson) -> None:
    """Every variable, helper and constant that the starter doesn't name."""
    nodes = [*ast.walk(tree)]
    own = {x.id for x in nodes if isinstance(x, ast.Name) and isinstance(x.ctx, ast.Store)}
    own |= {getattr(x, NAMED[type(x)]) for x in nodes if isinstance(x, ast.arg | Function)}
    for node in ast.walk(ast.parse(lesson.blank_starter.read_bytes())):
        own.discard(getattr(node, NAMED.get(type(node), "name"), None))
    for node in nodes:  # names that are also written where this doesn't reach
        if type(node) not in NAMED:
            own -= {
                getattr(node, field, None) for field in ("attr", "arg", "name", "rest", "value")
            }
            own -= {*getattr(node, "names", ())}
    new = {name: f"v{n}" for n, name in enumerate(sorted(own)) if not name.startswith("__")}
    for node in nodes:
        if (field := NAMED.get(type(node))) and getattr(node, field) in new:
            setattr(node, field, new[getattr(node, field)])


def add_prints(tree: ast.Module, lesson: Lesson) -> None:
    for block in blocks(tree):
        block.insert(len(block) // 2, ast.parse("print('here', end='')").body[0])


def restyle_imports(tree: ast.Module, lesson: Lesson) -> None:
    """`import json` gets another name, and `from copy import deepcopy` becomes `import copy`."""
    new: dict[str, str] = {}
    for n, node in enumerate(tree.body):
        if isinstance(node, ast.Import):
            for alias in (each for each in node.names if "." not in each.name):
                new[alias.asname or alias.name] = alias.asname = f"{alias.name}_lib"
        elif isinstance(node, ast.ImportFrom) and not node.level and node.module != "__future__":
            new |= {each.asname or each.name: f"lib{n}.{each.name}" for each in node.names}
            tree.body[n] = ast.Import([ast.alias(str(node.module), f"lib{n}")])
    for name in ast.walk(tree):
        if isinstance(name, ast.Name):
            name.id = new.get(name.id, name.id)


def reword(tree: ast.Module, lesson: Lesson) -> None:
    """Other docstrings and error messages, and no return types."""
    for node in ast.walk(tree):
        if isinstance(node, Function):
            node.returns = None
            node.body[: bool(ast.get_docstring(node))] = ast.parse("'My own work.'").body
        elif isinstance(node, ast.Raise):
            for text in ast.walk(node):
                if isinstance(text, ast.Constant) and " " in str(text.value):
                    text.value = f" {text.value!s}"


def reorder(tree: ast.Module, lesson: Lesson) -> None:
    """Functions that stand next to each other, last first."""
    start = 0
    for end, node in enumerate([*tree.body, None]):
        if not isinstance(node, Function):
            tree.body[start:end] = reversed(tree.body[start:end])
            start = end + 1


# The disguises that the check must see through.
SHALLOW = (rename, add_prints, restyle_imports, reword, reorder)
