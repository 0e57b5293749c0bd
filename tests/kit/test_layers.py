"""Imports run one way, even those made inside a function, and the kit knows no lesson."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions
from importlib.util import resolve_name

import pytest
from packaging.utils import canonicalize_name

from callcheck import ROOT
from callcheck.course import lessons
from callcheck.setup.environment import BOARD, SITE, TRAINING, pins

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for folder in ("callcheck", "lessons", "solution", "starter", "tools")
    for path in (ROOT / folder).rglob("*.py")
    if path.name != "starter.py"  # a blank, whose imports resolve in starter/
    and path.parent.name != "tests"  # a learner's tests, which the library doesn't take
}
KIT = {name: path for name, path in MODULES.items() if name.startswith("callcheck")}
LAYERS = ("replay", "course", "grading", "progress", "notebook", "commands")

# Collects the tests as if the modules that it is given were not installed, nor their plugins.
WITHOUT = """
import sys, pytest
from importlib.machinery import PathFinder

find, hidden = PathFinder.find_spec, sys.argv[1:]
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
options = ["--collect-only", "--disable-plugin-autoload", "-qq"]
sys.exit(pytest.main([*options, "tests/kit", "tests/board"]))
"""


def imports_of(name):
    package = name if MODULES[name].stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(MODULES[name].read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            source = resolve_name("." * node.level + (node.module or ""), package)
            for inner in (f"{source}.{alias.name}" for alias in node.names):
                yield inner if inner in MODULES else source


def test_there_is_no_circle():
    graph = {name: set(imports_of(name)) & MODULES.keys() for name in MODULES}
    order = list(TopologicalSorter(graph).static_order())  # which raises, and names the circle
    assert order.index("callcheck.course") < order.index("callcheck.commands.dispatch")
    assert order.index("solution.replies") < order.index("solution.l16_agent")


@pytest.mark.parametrize(
    ("folder", "others"),
    [
        ("callcheck", ("lessons", "solution", "starter", "tests", "tools")),
        ("solution", ("callcheck", "lessons", "starter", "tests", "tools")),
    ],
)
def test_it_imports_nothing_from(folder, others):
    found = [(x, y) for x in MODULES if x.startswith(folder) for y in imports_of(x)]
    assert found and [(x, y) for x, y in found if y.partition(".")[0] in others] == []


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_a_layer_imports_none_above_it(layer):
    above = tuple(f"callcheck.{x}" for x in LAYERS[LAYERS.index(layer) + 1 :])
    found = [(x, y) for x in KIT if x.startswith(f"callcheck.{layer}") for y in imports_of(x)]
    assert found and [(x, y) for x, y in found if y.startswith(above)] == []


@pytest.mark.slow
def test_the_kits_tests_load_without_what_is_installed_on_first_use():
    """A maintainer's Python has these packages, and would hide an import that fails a learner."""
    extras = {name for extra in (BOARD, SITE, TRAINING) for name in pins(extra.lock)} - set(pins())
    later = [
        module
        for module, names in packages_distributions().items()
        if extras.issuperset(map(canonicalize_name, names))
    ]
    done = subprocess.run([sys.executable, "-c", WITHOUT, *later], cwd=ROOT, capture_output=True)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")[-2000:]


LESSON_FIELDS = {"id", "number", "title", "module", "requires", "function", "builds_on", "writes"}
# A name of one plain word, such as `same`, is also the kit's. It is caught where it is compared.
NAMES = {name for lesson in lessons() for name in lesson.requires if "_" in name}
A_LESSON = re.compile(
    rf"\bl\d\d(\b|_)|^({'|'.join(NAMES)})$|^(lessons|solution|starter)\.(?!py$|json$)\w"
)


def knowledge_in(source):
    """Each place where code names a lesson or one of its functions, or picks one by a constant."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    own = {node.name for node in nodes if isinstance(node, ast.alias | ast.FunctionDef)}
    has_lessons = any("lesson" in node.id for node in nodes if isinstance(node, ast.Name))
    for node in nodes:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            if node not in docstrings and node.value not in own and A_LESSON.search(node.value):
                yield node.value
        elif isinstance(node, ast.Attribute) and node.attr in NAMES:
            yield ast.unparse(node)
        elif isinstance(node, ast.Compare) and has_lessons:
            sides = [node.left, *node.comparators]
            fields = {side.attr for side in sides if isinstance(side, ast.Attribute)}
            constants = [side.value for side in sides if isinstance(side, ast.Constant)]
            if fields & LESSON_FIELDS and any(constants):
                yield ast.unparse(node)


@pytest.mark.parametrize(
    "source",
    [
        "find('l21')",
        "import_module('lessons.training.job')",
        "[x for x in lessons() if 'same' in x.requires]",
        "[x for x in lessons() if x.number == 21]",
        "hasattr(module, 'train_step')",
        "module.train_step",
    ],
)
def test_these_ways_to_know_a_lesson_are_seen(source):
    assert len(list(knowledge_in(source))) == 1


def test_the_kit_knows_no_lesson():
    assert [(x, y) for x, path in KIT.items() for y in knowledge_in(path.read_bytes())] == []
