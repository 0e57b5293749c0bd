"""However a learner has written a module, what is kept of it does what the whole did."""

import json
import subprocess
import sys

import pytest

from callcheck.library.folder import write_all
from callcheck.library.package import Package
from callcheck.library.prose import without_course

GATE, EQUALITY = "l03_tool_gate", "l01_mutate_and_check"
UNUSED = "\n\ndef unused():\n    return 0\n"
# Each defines `found`, which returns 7.
WAYS = {
    "a table filled by a decorator": (
        "RULES = []\ndef rule(f): RULES.append(f)\n@rule\ndef _(): return 7\n"
        "def found(): return RULES[0]()"
    ),
    "a table filled by statements": (
        "T = {}\nT['a'] = 1\nT |= {'b': 2}\nT.update(c=1)\nfor k in 'xy': T[k] = 1\n"
        "_ = T.setdefault('z', 1)\ndef found(): return sum(T.values())"
    ),
    "a table that nothing reads": "T = {}\nT |= {1: 2}\nU = 1\ndel U\ndef found(): return 7",
    "subclasses": (
        "class Rule: pass\nclass Seven(Rule): n = 7\ndef found(): return Rule.__subclasses__()[0].n"
    ),
    "a name in a string": "def is_7(): return 7\ndef found(): return globals()['is_' + '7']()",
    "a name bound twice": "def found(): return 1\nold = found\ndef found(): return old() + 6",
    "statements on one line": "import math; N = (\n7); M = 1\ndef found(): return math.floor(N)",
    "a quoted type": (
        "import typing\nclass Box: n = 7\n"
        "def found() -> 'Box': return typing.get_type_hints(found)['return'].n"
    ),
    "an import in a function": (
        f"def found():\n    '七'; from .{EQUALITY} import (\n        seven as n)\n    return n"
    ),
    "an import of a module": f"from . import {EQUALITY}\ndef found(): return {EQUALITY}.seven",
    "an import of everything": f"from .{EQUALITY} import *\ndef found(): return seven",
    "an import that may fail": (
        f"try:\n    from .{EQUALITY} import seven\nexcept ImportError:\n    seven = 0\n"
        "def found(): return seven"
    ),
    "text that looks like a comment": 'def found(): return len("""\n# 3.4\n""")',
    "a trial at the end": "def found(): return 7\nif __name__ == '__main__':\n    unused()",
}


def package_of(name, gate):
    front = f"if True:\n    from .{GATE} import found\n"
    sources = {"__init__": front, GATE: gate, EQUALITY: "seven = 7\n", "eval_command": ""}
    return Package(name, sources)


def test_each_way_of_writing_still_works(tmp_path):
    for number, text in enumerate(WAYS.values()):
        write_all(tmp_path, package_of(f"p{number}", text + UNUSED).files())
    program = f"print([__import__(f'p{{n}}').found() for n in range({len(WAYS)})])"
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert dict(zip(WAYS, json.loads(done.stdout), strict=True)) == dict.fromkeys(WAYS, 7)


@pytest.mark.parametrize("way", sorted(WAYS.keys() - {"a name in a string"}))
def test_what_nothing_needs_is_left_out(way):
    assert "unused" not in package_of("p", WAYS[way] + UNUSED).text(GATE)


def test_a_variable_doesnt_keep_the_function_or_import_of_its_name():
    gate = "import json\ndef found(json):\n    unused = json\n    return unused" + UNUSED
    text = package_of("p", gate).text(GATE)
    assert "def unused" not in text and "import" not in text


@pytest.mark.parametrize(
    ("written", "copied"),
    [
        ('"""Given. Lesson 3\'s gate."""', '"""The gate."""'),
        ("x = 1  # lesson 18", "x = 1"),
        ("x = 1  # as lesson 3 does, and lesson 8", "x = 1  # as `gate` does, and the library"),
        ("# 3.4: Never guess (clauses 3.5 to 3.7).", "# Never guess."),
        ("# 3.4\nx = 1", "x = 1"),
        ("# 3.5 seconds, from Python 3.11", "# 3.5 seconds, from Python 3.11"),
        ('x = """Given. lesson 3"""', 'x = """Given. lesson 3"""'),
        ('"Given. lesson 3".split()', '"Given. lesson 3".split()'),
        ('def f():\n    """Lesson 3."""', 'def f():\n    """`gate`."""'),
    ],
)
def test_only_comments_and_docstrings_are_reworded(written, copied):
    assert without_course(written, 3, {3: "gate"}) == copied
