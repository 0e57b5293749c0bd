"""A language is a folder of words and a folder of lessons. No code names one."""

import re
import shutil
import subprocess
import sys

import pytest

from callcheck import ROOT
from callcheck.setup.environment import pins
from callcheck.words import TRANSLATIONS, about

NAMES_CHINESE = re.compile(r"(?i)(?<![a-z])zh(?![a-z])|chinese|[\u4e00-\u9fff]")
PAGES = """
from callcheck.layout import course_files
from callcheck.page.settings import settings
from callcheck.site.front import front_page
print("README.eo.md" in course_files(), settings("eo"), front_page("en", "front.js"))
"""


def test_no_code_of_the_kit_names_chinese():
    code = [x for kind in ("py", "js", "mjs", "html") for x in ROOT.glob(f"callcheck/**/*.{kind}")]
    assert len(code) > 100
    assert [path for path in code if NAMES_CHINESE.search(path.read_text("utf-8"))] == []


@pytest.mark.parametrize("language", TRANSLATIONS)
def test_a_language_declares_what_english_does_and_its_pack_is_locked(language):
    def keys(table):
        return {key: keys(x) if isinstance(x, dict) else type(x) for key, x in table.items()}

    assert keys(about(language)) == keys(about("en"))
    if locale := about(language)["jupyterlab_locale"]:
        assert f"jupyterlab-language-pack-{locale.lower().replace('_', '-')}" in pins()


def test_a_new_language_needs_no_code(course):
    words = course.root / "callcheck/words/eo"
    shutil.copytree(words.with_name("en"), words)
    shutil.copytree(course.root / "lessons/zh", course.root / "lessons/eo")
    (course.root / "README.eo.md").write_text("# Callcheck")
    for file, old, new in [
        ("language.toml", '"English"', '"Esperanto"'),
        ("language.toml", '["english"]', '["esperanto"]'),
        ("language.toml", 'jupyterlab_locale = ""', 'jupyterlab_locale = "eo_EO"'),
        ("cli.toml", "--lang takes one of", "Elektu unu el"),
    ]:
        (words / file).write_text((words / file).read_text("utf-8").replace(old, new), "utf-8")
    course.verify("--name", "Ada", "--lang", "Esperanto")
    assert "Elektu unu el: en, eo, zh" in course.verify("--lang", "xx").stderr
    command = [sys.executable, "-X", "utf8", "-c", PAGES]
    shown = subprocess.check_output(command, cwd=course.root, encoding="utf-8")
    assert shown.startswith("True ") and "eo_EO" in shown and ">Esperanto</a>" in shown
