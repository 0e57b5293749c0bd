"""Ways to disguise a copied module, for measuring the likeness check. Each edits a syntax tree."""

import ast
from collections.abc import Callable, Iterator
from itertools import count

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


def replace(tree: ast.AST, change: Callable[[ast.AST], ast.AST]) -> None:
    class Changer(ast.NodeTransformer):
        def visit(self, node: ast.AST) -> ast.AST:
            return change(self.generic_visit(node))

    Changer().visit(tree)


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


def pad(tree: ast.Module, lesson: Lesson) -> None:
    """A statement that does nothing, after every second one."""
    for block in blocks(tree):
        for place in reversed(range(1, len(block), 2)):
            block.insert(place, ast.parse("spare = len([0])").body[0])


def turn_conditions(tree: ast.Module, lesson: Lesson) -> None:
    """`a < b` becomes `b > a`, and an `if` and its `else` change places."""
    mirror: dict[type, ast.cmpop] = {ast.Eq: ast.Eq(), ast.NotEq: ast.NotEq(), ast.Lt: ast.Gt()}
    mirror |= {ast.Gt: ast.Lt(), ast.LtE: ast.GtE(), ast.GtE: ast.LtE()}

    def change(node: ast.AST) -> ast.AST:
        match node:
            case ast.Compare(left, [op], [right]) if type(op) in mirror:
                return ast.Compare(right, [mirror[type(op)]], [left])
            case ast.If(test, body, [_, *_] as other):
                return ast.If(ast.UnaryOp(ast.Not(), test), other, body)
            case ast.IfExp(test, first, second):
                return ast.IfExp(ast.UnaryOp(ast.Not(), test), second, first)
        return node

    replace(tree, change)


def name_values(tree: ast.Module, lesson: Lesson) -> None:
    """Each condition, and each value that is returned, goes through a variable."""
    names = (f"step{n}" for n in count())
    for block in blocks(tree):
        for place, node in reversed([*enumerate(block)]):
            field = "test" if isinstance(node, ast.If) else "value"
            if isinstance(node, ast.If | ast.Return) and (value := getattr(node, field)):
                block.insert(place, ast.Assign([ast.Name(name := next(names))], value))
                setattr(node, field, ast.Name(name))


def unroll(tree: ast.Module, lesson: Lesson) -> None:
    """A list comprehension becomes a loop, and `x = a if c else b` a statement."""
    for block in blocks(tree):
        for place, node in reversed([*enumerate(block)]):
            if not isinstance(node, ast.Assign | ast.Return):
                continue
            match node.value:
                case ast.ListComp(item, [ast.comprehension(target, source, tests, 0)]):
                    body = ast.parse(f"made.append(({ast.unparse(item)}))").body
                    for test in reversed(tests):
                        body = [ast.If(test, body, [])]
                    steps = [*ast.parse("made = []").body, ast.For(target, source, body, [])]
                case ast.IfExp(test, first, second):
                    yes, no = (ast.Assign([ast.Name("made")], each) for each in (first, second))
                    steps = [ast.If(test, [yes], [no])]
                case _:
                    continue
            node.value = ast.Name("made")
            block[place:place] = steps


# The check was built, and its threshold chosen, with these in view.
TUNED_ON = (rename, add_prints, restyle_imports, reword)
# These were measured only afterwards. If you change the check to suit one, move it up.
HELD_OUT = (reorder, pad, turn_conditions, name_values, unroll)
