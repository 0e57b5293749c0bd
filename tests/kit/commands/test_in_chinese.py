"""The terminal in Chinese."""

import json
import re

import pytest
from rich.cells import cell_len

from callcheck import CallcheckError, words
from callcheck.progress import claim_code
from callcheck.terminal.arguments import parse
from callcheck.terminal.text import WrappingConsole, plain, prose

WRONG = "\nValueError = KeyError\n"
# Three English words running, but for commands.
ENGLISH = re.compile(r"(?<![\w.-])(?!python )[A-Za-z][a-z]+ [a-z]+ [a-z]+\b")


def title(course, *arguments, **env):
    return course.json("l02", *arguments, env=env)["lessons"][0]["title"]


def test_the_locale_gives_the_default_and_a_choice_is_remembered(course):
    assert title(course) == "Contracts"
    assert title(course, LC_ALL="zh_CN.UTF-8") == "契约"
    assert title(course, "--lang", "zh-CN") == title(course) == "契约"
    assert course.json("--brief")["notebook"] == "lessons/zh/01_mutate_and_check.ipynb"
    assert title(course, "--lang=en") == title(course, LC_ALL="zh_CN.UTF-8") == "Contracts"
    assert "en, zh" in course.json("--lang", "fr")["error"]


def test_only_the_words_of_a_json_document_change(course):
    def without_words(value):
        if isinstance(value, dict):
            return {k: k in ("title", "message") or without_words(v) for k, v in value.items()}
        return list(map(without_words, value)) if isinstance(value, list) else value

    course.solve("l01", WRONG)
    course.solve("l02")
    english, chinese = (course.json("--lang", language) for language in ("en", "zh"))
    assert without_words(chinese) == without_words(english)
    assert chinese["lessons"][1]["claim_code"] == claim_code(chinese["learner"], "l02", "tests")
    assert "预期: 抛出 ValueError" in chinese["lessons"][0]["failures"][0]["message"]


def test_chinese_in_json_is_readable_and_reads_back_the_same(course):
    answers = ["中文 \\u4e2d", "\x9b\u202e🙂", '"']
    result = course.verify(
        *["--attest", "--answers", "-", "--lang", "zh", "--json"], stdin=json.dumps(answers)
    )
    assert json.loads(result.stdout)["answers"] == answers
    assert ("中文" in result.stdout, "\x9b" in result.stdout) == (True, False)


def test_no_english_prose_is_left_and_the_table_lines_up(course):
    course.solve("l01", "\ndef same(a, b):\n    return None\n")
    overview = course.verify("--lang", "zh").stdout
    starts = {
        cell_len(line.partition("待回答")[0]) for line in overview.splitlines() if "待回答" in line
    }
    assert len(starts) == 1
    for command in ("l01", "--hint", "--attest", "--help", "--nope", "--export a", "--audit a.zip"):
        result = course.verify(*command.split())
        shown = re.sub(r"'[^']*'|return .*", "", result.stdout + result.stderr)
        assert ENGLISH.findall(shown) == [], command


def test_chinese_fills_its_lines_and_none_starts_with_a_closing_mark(course):
    lines = course.verify("--attest", "l02", "--lang", "zh", env={"COLUMNS": "40"}).stdout.split(
        "\n"
    )
    question = [line.strip() for line in lines[3 : lines.index("问题 2/3")] if line.strip()]
    assert min(map(cell_len, question[:-1])) > 30
    assert [line for line in lines if re.match(r"\s*[，。？]", line)] == []


@pytest.mark.parametrize("width", [40, 80])
@pytest.mark.parametrize("show", [plain, prose])
def test_wrapping_loses_nothing_and_keeps_marks_with_their_words(width, show):
    text = "模型说 done（其实“没有”），检查器 check_result 说：不对。" * 12
    console = WrappingConsole(width=width)
    with console.capture() as shown:
        console.print(show(text))
    lines = [line.rstrip() for line in shown.get().splitlines()]
    assert "".join(lines).replace(" ", "") == text.replace(" ", "")
    assert all(width - len(" check_result") <= cell_len(line) <= width for line in lines[:-1])
    assert [line for line in lines if line[0] in "，。：”）" or line[-1] in "（“"] == []


@pytest.mark.parametrize(
    ("arguments", "english", "chinese"),
    [
        ("--nope -x", "knows: --nope -x", "这个参数：--nope -x"),
        ("--export", "--export needs a value", "--export 后面需要"),
        ("--audit --json", "--audit needs a value", "--audit 后面需要"),
        ("--name=a --name", "--name needs a value", "--name 后面需要"),
        ("--json=1", "--json takes no value", "--json 不带值"),
        ("--help=1", "--help takes no value", "--help 不带值"),
        ("--hint --self-test", "--hint is not allowed with --self-test", "不能与 --self-test"),
    ],
)
def test_a_wrong_call_is_explained_in_both_languages(monkeypatch, arguments, english, chinese):
    for language, expected in (("en", english), ("zh", chinese)):
        monkeypatch.setattr(words, "current", language)
        with pytest.raises(CallcheckError, match=expected):
            parse(arguments.split())
