"""The kit's imports run one way, even those made inside a function or only for a type."""

import ast
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.metadata import packages_distributions

import pytest
from packaging.utils import canonicalize_name

from callcheck import ROOT
from callcheck.setup.environment import BOARD, SITE, TRAINING, pins

MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in ROOT.glob("callcheck/**/*.py")
}

# Collects the tests as if the modules that it is given were not installed, nor their plugins.
WITHOUT = """
import sys, pytest
from importlib.machinery import PathFinder

find, hidden = PathFinder.find_spec, sys.argv[1:]
PathFinder.find_spec = lambda name, *rest: None if name in hidden else find(name, *rest)
options = ["--collect-only", "--disable-plugin-autoload", "-qq"]
sys.exit(pytest.main([*options, "tests/kit", "tests/board"]))
"""


def imports_of(path):
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.ImportFrom):
            for name in (f"{node.module}.{alias.name}" for alias in node.names):
                yield name if name in MODULES else node.module


def test_there_is_no_circle():
    graph = {name: set(imports_of(path)) & MODULES.keys() for name, path in MODULES.items()}
    order = list(TopologicalSorter(graph).static_order())  # which raises, and names the circle
    assert order.index("callcheck.course") < order.index("callcheck.commands.dispatch")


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


def test_the_kit_names_no_lesson():
    texts = (
        node.value
        for path in MODULES.values()
        for statement in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(statement, ast.Assign | ast.Compare | ast.Call)
        for node in ast.walk(statement)
        if isinstance(node, ast.Constant) and isinstance(node.value, str)
    )
    assert [text for text in texts if re.search(r"\bl\d\d(\b|_)", text)] == []
