"""Keeps the statements that some names need, in any module, and leaves the rest out.

The modules may be a learner's, so whatever might act by merely being run is kept.
"""

import ast
from collections.abc import Iterable, Iterator
from dataclasses import replace

from callcheck.library.imports import Import
from callcheck.library.source import DEFINITIONS, IMPORTS, Module, Statement

ALL = "*"
Need = tuple[str, str, str]  # a module, a name in it or ALL, and the module that asks for it


class Lacking(Exception):
    def __init__(self, module: str, name: str, importer: str) -> None:
        super().__init__(f"{importer} needs {module}.{name}")
        self.module, self.name, self.importer = module, name, importer


def names_in(module: Module) -> set[str]:
    """What it binds. ALL stands for whatever an `import *` brings."""
    inner = (x.name for each in module.body for x in each.imports if x.name == ALL)
    return {x.binds for x in module.imports}.union(inner, *(each.binds for each in module.body))


def prune(modules: dict[str, Module], needs: Iterable[Need]) -> dict[str, Module]:
    """Raise `Lacking` if a module hasn't a name that another needs."""
    waiting, seen = list(needs), set()
    kept: dict[str, set[Statement | Import]] = {}

    def keep(name: str, part: Statement | Import) -> None:
        if part not in kept[name]:
            kept[name].add(part)
            for each in [part] if isinstance(part, Import) else part.imports:
                waiting.extend(need_for(each, name, modules))
            if isinstance(part, Statement):
                # What it binds counts too: `x |= y` and `del x` need an earlier `x`.
                waiting.extend((name, used, name) for used in sorted(part.uses | part.binds))

    while waiting:
        name, wanted, importer = need = waiting.pop()
        if need in seen:
            continue
        seen.add(need)
        module = modules[name]
        if importer != name and wanted != ALL and not names_in(module) & {wanted, ALL}:
            raise Lacking(name, wanted, importer)
        if name not in kept:
            kept[name] = set()
            for part in always_kept(module):
                keep(name, part)
        for each in module.imports:
            if wanted in (ALL, each.binds):
                keep(name, each)
        for statement in module.body:
            if wanted == ALL or wanted in statement.binds:
                keep(name, statement)
    return {name: only(modules[name], parts) for name, parts in sorted(kept.items())}


def need_for(each: Import, importer: str, modules: dict[str, Module]) -> Iterator[Need]:
    module, name = (each.name, ALL) if each.module == "." else (each.module[1:], each.name)
    if each.module.startswith(".") and module in modules:
        yield module, name, importer


def only(module: Module, kept: set[Statement | Import]) -> Module:
    body, gap = [], 0
    for each in module.body:
        gap = max(gap, min(each.gap, 1))  # A blank line outlives the statement under it.
        if each in kept:
            body.append(replace(each, gap=gap))
            gap = 0
    return Module(module.docstring, [each for each in module.imports if each in kept], body)


def always_kept(module: Module) -> Iterator[Statement | Import]:
    yield from (x for x in module.imports if x.name == ALL or x.module == "__future__")
    ours = {x.binds for x in module.imports if x.module.startswith(".")}
    ours = ours.union(*(each.binds for each in module.body))
    by_string = any(map(looks_up_by_string, module.body))
    yield from module.imports * by_string
    for each in module.body:
        nodes = [node for node in each.tree.body if not is_main(node)]
        if not all(is_inert(node, ours) and not by_string for node in nodes):
            yield each


def looks_up_by_string(statement: Statement) -> bool:
    return bool(statement.uses & {"globals", "eval"}) or "modules[__name__]" in statement.text


def is_main(node: ast.stmt) -> bool:
    return isinstance(node, ast.If) and ast.unparse(node.test) == "__name__ == '__main__'"


def is_inert(node: ast.stmt, ours: set[str]) -> bool:
    """Say whether this only binds names. A decorator of `ours`, say, may fill a table of rules."""
    if isinstance(node, DEFINITIONS):
        called = [*node.decorator_list, *getattr(node, "bases", [])]
        called += [each.value for each in getattr(node, "keywords", [])]
    elif isinstance(node, ast.Assign | ast.AnnAssign):
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        if not all(isinstance(each, ast.Name) for each in targets):
            return False
        called = [each for each in ast.walk(node) if isinstance(each, ast.Call)]
    else:
        return isinstance(node, IMPORTS) and node.names[0].name != ALL
    names = (each for part in called for each in ast.walk(part) if isinstance(each, ast.Name))
    return not any(each.id in ours for each in names)
