"""Runs the learner's own tests, under pytest, on one version of a module after another."""

import ast
import os
from contextlib import redirect_stdout
from dataclasses import dataclass
from types import ModuleType
from unittest.mock import patch

import pytest
from _pytest.assertion.rewrite import rewrite_asserts

from callcheck.grading.imports import Forbid, ForbiddenImport
from callcheck.grading.judge import UNUSED_PLUGINS
from callcheck.grading.loader import LOADED_FILES, compiled, read_source
from callcheck.grading.printed import MOST_PRINTED, Printed
from tests.hidden.versions import front_of, loaded, names_on_show

# Without `skipping`, no mark excuses a test.
OPTIONS = [f"-pno:{name}" for name in (*UNUSED_PLUGINS, "assertion", "skipping")]


@dataclass
class Ending:
    """How one test ended, on one version."""

    error: BaseException | None
    called: list[str]  # the lesson's functions, in the order of their calls


class TestFile(pytest.Module):
    """Each version gets the file afresh, so that what one does to its data can't fail the next."""

    __test__ = False

    def _getobj(self):
        return self.fresh


class Trial:
    """A pytest plugin. `lesson` is the one whose module is tested."""

    def __init__(self, lesson, path, allowed, scratch):
        self.lesson, self.path, self.scratch = lesson, path, scratch
        self.names = names_on_show(lesson)
        source = read_source(path)
        compiled(source, path, path.stem, tuple(allowed))  # which says where a syntax error is
        tree = Forbid(path.stem, allowed).visit(ast.parse(source, str(path)))
        rewrite_asserts(tree, source.encode(), str(path))
        self.tests = compile(tree, str(path), "exec", dont_inherit=True)
        LOADED_FILES.add(str(path))

    def on(self, versions):
        """For each version, each test's `Ending`, by its name."""
        self.versions, self.results, self.broken = versions, [], None
        (settings := self.scratch / "pytest.ini").write_text("[pytest]\n", "utf-8")
        options = [f"--config-file={settings}", f"--basetemp={self.scratch / 'tmp'}", *OPTIONS]
        with patch.dict(os.environ, PYTEST_ADDOPTS="", PYTEST_PLUGINS=""):
            pytest.main([*options, "--noconftest", "--disable-plugin-autoload"], plugins=[self])
        if self.broken:
            raise self.broken
        assert len(self.results) == len(versions), "the tests ended pytest"
        return self.results

    def pytest_collection(self):
        return True

    def pytest_runtestloop(self, session):
        for version in self.versions:
            self.version, self.endings = version, {}
            most = MOST_PRINTED if version.label else 0
            try:
                with redirect_stdout(Printed(version.label, most)):
                    self.run_all(session)
            except BaseException as error:
                self.broken = error
            if self.broken:
                break
            self.results.append(self.endings)
        return True

    def run_all(self, session):
        file = TestFile.from_parent(session, path=self.path, nodeid=self.path.name)
        file.fresh = ModuleType(self.path.stem)
        vars(file.fresh).update(__file__=str(self.path), __forbidden_import__=ForbiddenImport)
        exec(self.tests, vars(file.fresh))
        items = list(session.genitems(file))
        for item, following in zip(items, [*items[1:], None], strict=False):
            self.ending = self.endings[item.nodeid.partition("::")[2]] = Ending(None, [])
            item.ihook.pytest_runtest_protocol(item=item, nextitem=following)

    def pytest_collectreport(self, report):
        if report.failed:
            self.broken = ValueError(report.longreprtext.strip())

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(self, item, call):
        if call.excinfo and not self.ending.error:
            self.ending.error = call.excinfo.value
        outcome = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, ("", None, ""), {}, outcome, None, call.when)

    @pytest.fixture
    def code(self):
        with loaded(self.lesson, self.version.sources) as module:
            yield front_of(self.lesson, module, self.names, self.ending.called)
