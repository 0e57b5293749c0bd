"""Reflection answers, as people type and save them."""

import io
import sys

import pytest

from callcheck import CallcheckError
from callcheck.course import find, lessons
from callcheck.progress import Progress
from callcheck.reflections.answer_file import parse_answers, read_answers
from callcheck.terminal.screen import Terminal


@pytest.mark.parametrize(
    "text",
    [
        '["a", "b", "c"]',
        "1. a\n2. b\n3. c",
        "My answers\n\n1) a\n\n2) b\n\n3) c\n\n",
        "(1) a\n(2) b\n(3) c",
        "Q1: a\nQ2: b\nQ3: c",
        "## 1.\na\n## 2.\nb\n## 3.\nc",
        "**1.** a\n**2.** b\n**3.** c",
        "  1.a\n  2.b\n  3.c",
        "１．a\n２．b\n３．c",
        "1、a\n2、b\n3、c",
        "（1）a\n（2）b\n（3）c",
        "1. a\n2) b\n3. c",
        "1. a\n1. b\n1. c",
        "1\\. a\n2\\. b\n3\\. c",
        "[1] a\n[2] b\n[3] c",
        "- 1. a\n- 2. b\n- 3. c",
        "Q1: a\nQ2 b\nQ3: c",
        "Q1: a\nA2: b\nQ3: c",
        "1. a\n\n---\n\n2. b\n\n***\n3. c\n",
        "1. a\n~~~~~~\n2. b\n~~~~~~\n3. c\n",
        "1. Answer: a\n2. **Answer:** b\n3. 答：c",
        # Titles.
        "# 1. Mutate\n\n1. a\n2. b\n3. c",
        "# 12. Evals\nAda\n## 1.\na\n## 2.\nb\n## 3.\nc",
        "**2. Mine**\n1. a\n2. b\n3. c",
        "2. Contracts\n\n1. a\n2. b\n3. c",
        "[Lesson 1] Ada\n1. a\n2. b\n3. c",
        "{draft}\n1. a\n2. b\n3. c",
        "1.5 hours, on 2.3.2026\n1. a\n2. b\n3. c",
        "12.3.2026\nQ1 a\nQ2 b\nQ3 c",
        "1 – a\n2 – b\n3 – c",
        # Fences and quotations round it all.
        "```\n1. a\n2. b\n3. c\n```",
        'Here they are:\n```json\n["a", "b", "c"]\n```\nGood luck!',
        "> 1. a\n>\n> 2. b\n>\n> 3. c",
    ],
)
def test_ways_to_number_three_answers(text):
    assert parse_answers(text) == ["a", "b", "c"]


@pytest.mark.parametrize(
    "layout",
    [
        "## Question {n}\n\n{a}\n",
        "Question {n}\n----------\n{a}",
        "**Question {n}**\n{a}",
        "**Question {n}**: {a}",
        "### {n} ###\n{a}",
        "Q{n} {a}",
        "第{n}题\n{a}",
        "**{n}. {a}**",
        "## {n}. {a}",
        "**{n}. Why?**\n{a}",
        "**{n}. Why?** {a}",
        "{n}. **Why?**\n   {a}",
        "{n}. Why?\n{a}",
        "{n}. Why?\n{n}. {a}",
        "{n}. 为什么？\n答：{a}",
        "## {n}. Why?\n\n> {a}\n",
        "## Question {n}\n> Why\n> so?\n\n{a}",
        "## Question {n}\nWhy?\n### Answer {n}\n{a}",
        "> {n}. Why?\n\n{a}\n",
        "> {n}. Why?\n\n{n}. {a}\n",
        "## Question {n}\n{n}. {a}",
        "Q{n}: Say why.\nA{n}: {a}",
        "Q{n}: Why?\nA: {a}",
        "**Q{n}:** Why?\n**A{n}:** {a}",
        "问题{n}：为什么？\n回答{n}：{a}",
    ],
)
def test_only_the_answer_is_kept(layout):
    text = "\n".join(layout.format(n=n, a=answer) for n, answer in enumerate("abc", 1))
    assert parse_answers(text) == ["a", "b", "c"]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize(
    "layout", ["{n}. {q}\n{a}", "**{n}. {q}** {a}", "Question {n} of 3\n  {wrapped}\n\n> {a}"]
)
def test_any_of_our_questions_may_be_pasted_above_its_answer(language, layout):
    for lesson in lessons(language):
        parts = (
            layout.format(
                n=n, q=q.ask, a=q.worked, wrapped=q.ask.replace("`", "").replace(" ", "\n  ")
            )
            for n, q in enumerate(lesson.questions, 1)
        )
        assert parse_answers("\n".join(parts)) == [q.worked for q in lesson.questions]


def test_all_the_questions_may_come_before_all_the_answers():
    assert parse_answers("Q1: x\nQ2: y\nQ3: z\n\nA1: a\nA2: b\nA3: c") == ["a", "b", "c"]


def test_a_heading_that_asks_is_the_answer_only_if_no_other_follows():
    assert parse_answers("# 1. Why?\na\n# 2. Is it?\n# 3. c")[:2] == ["a", ""]
    assert parse_answers("# 1. a\n# 2. Is it?\n# 3. c") == ["a", "Is it?", "c"]


@pytest.mark.parametrize("layout", ["Q{}: {}", "Q{} {}", "{} – {}", "{}) {}"])
@pytest.mark.parametrize("inner", ["A 2 step plan", "[2] a source", "1. x\n2. y", "2.5 times"])
def test_text_that_looks_numbered_stays_in_its_answer_however_the_list_is_marked(layout, inner):
    answers = [f"a\n{inner}", "b", "c"]
    typed = "\n".join(layout.format(*each) for each in enumerate(answers, 1))
    assert parse_answers(typed) == answers


def test_a_first_answer_with_a_list_in_it_is_no_title():
    assert parse_answers("## 1. a\n1) x\n2) y\n2. b\n3. c") == ["a\n1) x\n2) y", "b", "c"]


def test_a_pasted_question_is_no_answer():
    assert parse_answers(f"1. {find('l01').questions[0].ask}\n2. b\n3. c") == ["", "b", "c"]
    assert parse_answers("Q1: x\nA1: a\nQ2: y\nQ3: z\nA3: c") == ["a", "", "c"]


@pytest.mark.parametrize(
    ("text", "answers"),
    [
        ("1.看状态\n2.12个样本太少\n3.好", ["看状态", "12个样本太少", "好"]),
        ("1. 看状态\n2.12个样本太少\n3. 好", ["看状态", "12个样本太少", "好"]),
        ("1.3次\n2.12个\n3.5倍", ["3次", "12个", "5倍"]),
        ("1.a\n2.b\n3.c\n4.5倍", ["a", "b", "c\n4.5倍"]),
    ],
)
def test_an_answer_may_start_with_a_digit(text, answers):
    assert parse_answers(text) == answers


@pytest.mark.parametrize(
    "own",
    [
        "Why not?\nIt works.",
        "Is it?",
        "*Why?* So.",
        "x\n[2] a source",
        "A: one\nB: two",
        "**Never.** Ever.",
        "`*args` or __x__",
    ],
)
def test_a_learners_own_words_all_stay(own):
    assert parse_answers(f"1. {own}\n2. b\n3. c") == [own, "b", "c"]


@pytest.mark.parametrize(
    "inner",
    [
        *("   1. x\n   2. y", "1) x\n2) y", "2.5 is a float", "2:30 is late", "> 2. quoted"),
        *("```\n2. x\n```", "```\nnever closed", "Question 2 is harder", "2 of them", "问题二者"),
    ],
)
def test_numbers_inside_an_answer_stay_there(inner):
    first, *rest = parse_answers(f"1. a\n{inner}\n2. b\n3. c")
    assert (first.split(), rest) == (["a", *inner.split()], ["b", "c"])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_ways_to_save_them(tmp_path, encoding, line_end):
    path = tmp_path / "answers.txt"
    path.write_bytes("1. 状态\nmore\n2. b\n3. c\n".replace("\n", line_end).encode(encoding))
    assert read_answers(str(path)) == ["状态\nmore", "b", "c"]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "JSON list of strings"),
        (b"a\nb\nc", "lines that start 1."),
        (b'["a", 2, "c"]', "JSON list of strings"),
        (b'["a", "b"', "aren't valid"),
        (b"1. a\n3. c", "Line 2 is numbered 3"),
        (b"1. a\n1. x\n2. y\n2. b", "Line 2.*indent it"),
        ("1. 检查结果".encode("gbk"), "not UTF-8"),
        (b"1. a\n2. b\n3.5 times", 'Line 3 starts "3.5 times".*answer 3'),
        (b"1.a\n2.5 x\n2.6 y\n3.c", 'Line 2 starts "2.5 x"'),
        (b'["a\n1. x\n2. y\n3. z"]', "aren't valid"),
        pytest.param(b"[" * 2500 + b"]" * 2500, "more than 100 levels", id="deep"),
        pytest.param(b"1. " + b"a" * 1_200_000, "limit of 1 MB", id="large"),
        (None, "can't be read"),
    ],
)
def test_what_cannot_be_read_says_why(tmp_path, content, words):
    path = tmp_path / "answers.txt"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(CallcheckError, match=words):
        read_answers(str(path))


@pytest.mark.parametrize(
    "marks", ["一、 二、 三、", "（一） （二） （三）", "① ② ③", "问题1： 问题2： 问题3："]
)
def test_chinese_numbering(marks):
    answers = ["一是状态。\n一般如此。", "二者不同", "三"]
    typed = "\n".join(mark + text for mark, text in zip(marks.split(), answers, strict=True))
    assert parse_answers(typed) == answers


def test_a_list_of_digits_stays_inside_an_answer_with_a_chinese_numeral():
    assert parse_answers("一、两点：\n1、甲\n2、乙\n二、好") == ["两点：\n1、甲\n2、乙", "好"]


def test_standard_input_is_read_no_further_than_the_limit(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(stream := io.BytesIO(b"y\n" * 2**22)))
    with pytest.raises(CallcheckError, match="limit of 1 MB"):
        read_answers("-")
    assert stream.tell() == 2**20 + 1


def test_a_terminal_asks_again_for_an_answer_that_is_too_long(monkeypatch, capsys, tmp_path):
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"a\n\n{'b' * 32_001}\n\nb\n\nc\n\n"))
    assert Terminal(Progress(print, tmp_path)).interview(find("l01")) == ["a", "b", "c"]
    assert "32,001 characters" in capsys.readouterr().out
