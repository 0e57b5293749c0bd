"""The project's tests are offline, whatever the terminal that started them was set up for."""

import os
import re
import sys
from functools import cache
from importlib.util import find_spec

import pytest

os.environ.pop("CALLCHECK_LIVE", None)
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each command compiles the kit again
os.environ.pop("LC_ALL", None)
os.environ["LC_MESSAGES"] = "C"  # they expect English, unless they ask for Chinese
os.environ["OPENAI_API_KEY"] = "not-a-real-key"
# Any pytest that a test starts would otherwise spend a second on each of these.
os.environ["PYTEST_ADDOPTS"] = "-p no:nbval -p no:hypothesispytest"
os.environ["no_proxy"] = "127.0.0.1,localhost"


def refuse_other_hosts(event, args):
    """A test that looks up any host but this one fails."""
    if event == "socket.getaddrinfo" and args[0] not in (None, "127.0.0.1", "localhost", "::1"):
        raise AssertionError(f"a test tried to reach {args[0]}")


sys.addaudithook(refuse_other_hosts)


@cache
def uses_hypothesis(path):
    return path.suffix == ".py" and re.search(rb"(?m)^(from|import) hypothesis", path.read_bytes())


def pytest_ignore_collect(collection_path):
    """A learner's install leaves Hypothesis out."""
    return (not find_spec("hypothesis") and bool(uses_hypothesis(collection_path))) or None


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if uses_hypothesis(item.path):  # CI runs the slow suites once it has installed its tools.
            item.add_marker(pytest.mark.slow)
        if "new_database" in item.fixturenames:  # or each worker would start boards of its own
            item.add_marker(pytest.mark.xdist_group("board"))
    # The catalogue's many short tests go last, so that no core idles while a long one ends.
    items.sort(key=lambda item: item.path.name == "test_lessons.py")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Some tests log half a surrogate pair, which xdist can't send from one process to another."""
    report = yield
    report.sections = [
        (title, text.encode("utf-8", "backslashreplace").decode())
        for title, text in report.sections
    ]
    return report
