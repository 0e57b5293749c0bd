"""Finds where each answer starts in a numbered list, however people number one."""

import re
import unicodedata
from dataclasses import dataclass, replace
from textwrap import dedent

from markdown_it import MarkdownIt

from callcheck import CallcheckError
from callcheck.course import lessons
from callcheck.reflections.labels import bare_answers, is_question, only_asks, without_dress
from callcheck.words import LANGUAGES, say

NUMBERS = (1, 2, 3)  # every lesson asks three questions
# 1.  1)  (1)  [1]  1:  1、  一、  ①  Q1.  A1:  Question 1  第一题  **1.**  ## 1.  > 1.  and more.
NUMBER = re.compile(
    r"(?P<indent>[\s\u200b\ufeff]*+)(?P<margin>> *+|[-*•] ++)?(?P<heading>#++ *+)?"
    r"(?P<bold>\*{1,3}|_{1,2})?[(（\[【]?"
    r"(?:(?P<question>Question|Q|问题|问|第|题目?)|(?P<answer>Answer|A|回答|答案?))? ?"
    r"[(（#]?(?P<number>\d{1,2}+|[一二三四五①-⑨])(?: of 3|/3|个?问题|[题问])?"
    r"(?P<closed>(?P=bold))?\\?"
    r"(?:(?P<mark>[)）](?:\.(?!\S))?|[、：．。]|[.:](?!\d)|\t| - |(?<=[①-⑨]))"
    r"|(?P<point>[.:])|(?P<bracket>[\]】][.:：]?)| [–—:] |(?!\S))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Start:
    """A numbered line, which may start an answer."""

    line: int  # from 0
    typed: re.Match[str]
    sure: bool  # 2.5, `Question 2 is hard` and a quoted `> 2.` are often no more than text

    @property
    def number(self) -> int:
        return int(unicodedata.numeric(n) if len(n := self.typed["number"]) == 1 else n)

    @property
    def indent(self) -> int:
        return len(self.typed["indent"].expandtabs())

    @property
    def labelled(self) -> bool:
        return bool(self.typed["question"] or self.typed["answer"])

    @property
    def dressed(self) -> bool:
        return bool(self.typed["heading"] or self.typed["bold"])

    @property
    def style(self) -> tuple[object, ...]:
        typed, number = self.typed, self.typed["number"]
        dress = (typed[part] and typed[part].strip() for part in ("margin", "heading", "bold"))
        bracket = (typed["mark"] or "").startswith((")", "）")) or bool(typed["bracket"])
        return *dress, self.labelled, bracket, number.isdecimal(), number.isdigit()

    @property
    def rest(self) -> str:
        """The line after its number. If that is a heading, or is bold, it is given in bold."""
        typed, text = self.typed, self.typed.string[self.typed.end() :]
        if typed["bold"] and not typed["closed"]:
            inside, _, after = text.partition(typed["bold"])
        elif typed["heading"]:
            inside, after = re.sub(r" #+$", "", text.rstrip()), ""
        else:
            return text
        return f"**{inside.strip()}**{after}" if is_question(inside) else inside + after


def numbered_answers(text: str) -> list[str]:
    """Empty if no line is numbered."""
    lines = text.split("\n")
    fenced = {number for fence in fences_in(lines) for number in fence[1:]}
    found = (start_at(n, line) for n, line in enumerate(lines) if n not in fenced)
    starts = outermost(settled(without_title([start for start in found if start])))
    if [start.number for start in starts] == [1, 1, 1]:  # Markdown counts these up by itself
        numbers = list(NUMBERS)
    else:
        numbers = [start.number for start in starts]

    sections: dict[int, tuple[Start, str]] = {}
    ends = [start.line for start in starts[1:]] + [len(lines)]
    for number, start, end in zip(numbers, starts, ends, strict=False):
        if number != len(sections) + 1 and not is_reply(start, sections.get(number)):
            values = {"line": start.line + 1, "found": start.typed["number"]}
            raise CallcheckError(say("cli.answers_order", wanted=len(sections) + 1, **values))
        body = dedent("\n".join(lines[start.line + 1 : end]))
        quote = "> " * (start.typed["margin"] or "").startswith(">")
        sections[number] = start, f"{quote}{start.rest.lstrip()}\n{body}"
    # Where the others have an `A1:` line, a `Q2:` line by itself is a question with no answer.
    paired = len(starts) > len(sections) and any(start.typed["answer"] for start in starts)
    return bare_answers(
        [
            "" if paired and start.typed["question"] and "\n" not in section.strip() else section
            for start, section in sections.values()
        ]
    )


def fences_in(lines: list[str]) -> list[range]:
    """The lines of each code fence that is closed. Typed lists keep none of Markdown's margins."""
    bare = [line[m.end() if (m := NUMBER.match(line)) else 0 :].strip() for line in lines]
    # A long row of tildes is a rule between answers.
    marks = [(n, line) for n, line in enumerate(bare) if re.match("```|~~~(?!~)", line)]
    tokens = MarkdownIt("zero").enable("fence").parse("\n".join([*(m for _, m in marks), "."]))
    spans = [token.map for token in tokens if token.type == "fence" and token.map]
    return [range(marks[a][0], marks[b - 1][0] + 1) for a, b in spans if b <= len(marks)]


def start_at(number: int, line: str) -> Start | None:
    if not (typed := NUMBER.match(line)):
        return None
    start = Start(number, typed, sure=typed["mark"] is not None and not typed["margin"])
    marked = typed["mark"] is not None or typed["point"] or typed["bracket"]
    # A bare number, as in `2 of them`, is only a number.
    bare = typed.end() == typed.end("number") and not (start.labelled or start.dressed)
    return start if marked or not bare else None


def without_title(starts: list[Start]) -> list[Start]:
    """A title may have the lesson's number, as `# 1. Mutate` does. Answer 1 comes next."""
    if len(starts) < 2 or starts[0].labelled or starts[1].number != 1:
        return starts
    first, *rest = starts
    apart = first.dressed and first.style not in {start.style for start in rest}
    outer = rest[0].indent <= min(start.indent for start in rest) + 1
    if apart and outer and any(start.style == rest[0].style for start in rest[2:]):
        return rest
    titles = {lesson.title.lower() for language in LANGUAGES for lesson in lessons(language)}
    return rest if without_dress(first.rest).lower() in titles else starts


def settled(starts: list[Start]) -> list[Start]:
    """An unsure start counts if the list is written that way, or if it fills a gap in the list."""

    def form(start: Start) -> tuple[object, ...]:
        return *start.style, start.sure, not start.rest.strip(), start.typed["point"]

    if starts and not starts[0].typed["point"]:
        its_form = form(starts[0])
        alike = {start.line: start.number for start in starts if form(start) == its_form}
        whole = {*NUMBERS} <= {start.number for start in starts if start.sure}
        if {*NUMBERS[: 3 if whole else 2]} <= set(alike.values()):
            starts = [
                replace(start, sure=True) if start.line in alike else start for start in starts
            ]
    margin = next((start.indent for start in starts if start.sure), None)
    starts = [start for start in starts if margin is None or start.indent <= margin + 1]
    sure = [start for start in starts if start.sure]
    spaced = any(start.rest[:1].isspace() for start in sure)
    asked = {start.number for start in sure if start.typed["question"]}
    sure += [s for s in starts if not s.sure and s.typed["answer"] and s.number in asked]
    taken = {start.number for start in sure}
    for number in set(NUMBERS) - taken:
        after = max((start.line for start in sure if start.number == number - 1), default=-1)
        gap = [start for start in starts if start.number == number and start.line > after]
        # Where the other numbers have a space after them, a last line `3.5 times` may be text.
        if gap[1:] or (gap and gap[0].typed["point"] and spaced and number + 1 not in taken):
            values = {"line": gap[0].line + 1, "text": gap[0].typed.string.strip()[:20]}
            raise CallcheckError(say("cli.answers_unclear", number=number, **values))
        sure += gap
    return sorted(sure, key=lambda start: start.line)


def outermost(starts: list[Start]) -> list[Start]:
    """A list inside an answer stays there if it is marked another way."""
    outer: list[Start] = []
    inner: set[tuple[object, ...]] = set()  # the styles of the lists in the latest answer
    usual = {start.number for start in starts if start.style == starts[0].style}
    for start in starts:
        # Marked another way: a slip of the hand, unless the number is used as usual elsewhere.
        slip = outer and start.number == outer[-1].number + 1 and start.number not in usual
        reply = start.typed["answer"] and start.number in usual
        if start.style == starts[0].style or reply or (slip and start.style not in inner):
            outer.append(start)
            inner.clear()
        else:
            inner.add(start.style)
    return outer


def is_reply(start: Start, earlier: tuple[Start, str] | None) -> bool:
    """Whether a number comes again because it stood over the question the first time."""
    if earlier is None:
        return False
    return bool(start.typed["answer"] and earlier[0].typed["question"]) or only_asks(earlier[1])
