"""A lesson's blank starter, made from its solution and the [starter] table of its lesson.toml."""

import ast
import subprocess
import sys
from copy import copy

from callcheck import ROOT, CallcheckError
from callcheck.cells.source import Function
from callcheck.course import Lesson
from callcheck.words import TRANSLATIONS, about

NOTE = """\
The notebook's exercise cells save to this file, and you can edit it here too.
To check it, run `python verify.py {id}`.
The contract is lessons/tasks/{id}/TASK.md."""


def blank_of(lesson: Lesson) -> str:
    source = lesson.solution.read_text("utf-8")
    tree, lines, recipe = ast.parse(source), source.split("\n"), lesson.recipe
    known = {name for node in tree.body for name in names_of(node)}
    if strays := sorted({*recipe.blanks, *recipe.withheld, *lesson.requires} - known):
        raise CallcheckError(f"{lesson.id}'s lesson.toml names what its solution lacks: {strays}")

    for node in reversed(tree.body[1:]):  # from the end, so that line numbers stay true
        first = min(each.lineno for each in [node, *getattr(node, "decorator_list", [])]) - 1
        if isinstance(node, Function) and node.name in recipe.blanks:
            if not ast.get_docstring(node):
                raise CallcheckError(f"{lesson.id}'s {node.name} needs a docstring")
            blank = f"    raise NotImplementedError  # {recipe.blanks[node.name]}"
            lines[node.body[0].end_lineno : node.end_lineno] = [blank]
        elif is_private(node) or set(recipe.withheld) & set(names_of(node)):
            while lines[first - 1].startswith("#"):
                first -= 1
            lines[first : node.end_lineno] = what_stays(node, recipe.withheld)
    where = " ".join([NOTE, *(about(language)["starter_note"] for language in TRANSLATIONS)])
    note = f"{where.format(id=lesson.id)}\n{recipe.note}".strip()
    lines[: tree.body[0].end_lineno] = [f'"""{ast.get_docstring(tree)}\n\n{note}\n"""']
    return formatted("\n".join(lines))


def names_of(node: ast.stmt) -> list[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.AsyncFunctionDef(name=name) | ast.ClassDef(name=name):
            return [name]
        case ast.Assign(targets=[ast.Name(id=name)]) | ast.AnnAssign(target=ast.Name(id=name)):
            return [name]
        case ast.Import(names=aliases) | ast.ImportFrom(names=aliases):
            return [alias.asname or alias.name for alias in aliases]
    return []


def is_private(node: ast.stmt) -> bool:
    """A function is the reference's own helper, unless its docstring says that it is given."""
    return isinstance(node, Function) and not (ast.get_docstring(node) or "").startswith("Given.")


def what_stays(node: ast.stmt, withheld: list[str]) -> list[str]:
    """Of an import, the other names. Of anything else, nothing."""
    if not isinstance(node, ast.Import | ast.ImportFrom):
        return []
    node = copy(node)
    node.names = [alias for alias in node.names if (alias.asname or alias.name) not in withheld]
    return [ast.unparse(node)] if node.names else []


def formatted(source: str) -> str:
    command = [sys.executable, "-m", "ruff", "format", "-"]
    return subprocess.check_output(command, input=source, encoding="utf-8", cwd=ROOT)
