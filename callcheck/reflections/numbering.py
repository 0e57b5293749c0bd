"""Finds where each answer starts in a numbered list. What is unclear is refused, by its line."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import dropwhile
from textwrap import dedent

from markdown_it import MarkdownIt

from callcheck import CallcheckError
from callcheck.course import lessons
from callcheck.reflections.labels import any_of, bare_answers, is_question, only_asks, without_dress
from callcheck.words import LANGUAGES, say

NUMBERS = [1, 2, 3]  # every lesson asks three questions
# 1.  1)  (1)  [1]  1:  1、  ①  Q1.  A1:  Question 1  **1.**  ## 1.  > 1.  and each language's own.
NUMBER = re.compile(
    r"(?P<indent>[\s\u200b\ufeff]*+)(?P<margin>> *+|[-*•] ++)?(?P<heading>#++ *+)?"
    r"(?P<bold>\*{1,3}|_{1,2})?[(（\[【]?"
    rf"(?:(?P<question>{any_of('question')})|(?P<answer>{any_of('answer')}))? ?"
    rf"[(（#]?(?P<number>\d\d?+|[①-⑨]|{any_of('numerals')})(?:{any_of('after_number')})?"
    r"(?P<closed>(?P=bold))?\\?"
    r"(?:(?P<mark>[)）](?:\.(?!\S))?|[\]】][.:：]?|[、：．。]|[.:](?!\d)|\t| - |(?<=[①-⑨]))"
    r"|(?P<point>[.:])|(?P<dash> [–—:] )|(?!\S))",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Start:
    """A numbered line, which may start an answer."""

    line: int  # from 0
    typed: re.Match[str]

    @property
    def ordinal(self) -> int:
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
    def sure(self) -> bool:
        """2.5 and `Question 2 is hard` are often no more than text."""
        return self.typed["mark"] is not None or not self.rest.strip()

    @property
    def style(self) -> tuple[object, ...]:
        typed, number = self.typed, self.typed["number"]
        dress = (typed[part] and typed[part].strip() for part in ("margin", "heading", "bold"))
        brackets = ((typed["mark"] or "").startswith(pair) for pair in ((")", "）"), ("]", "】")))
        return (
            *dress,
            *brackets,
            bool(typed["dash"]),
            self.labelled,
            number.isdecimal(),
            number.isdigit(),
        )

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
    starts = answer_starts(without_title([start for start in found if start]))
    numbers = [start.ordinal for start in starts]
    if numbers == [1, 1, 1]:  # Markdown counts these up by itself
        numbers = NUMBERS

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
    start = Start(number, typed)
    # A bare number, as in `2 of them` or `A 2 step plan`, is only a number.
    bare = typed.end() == typed.end("number") and typed["mark"] is None
    labelled = start.labelled and (start.sure or not typed[0].lower().startswith("a "))
    return start if labelled or start.dressed or not bare else None


def without_title(found: list[Start]) -> list[Start]:
    """Above answer 1 there may be a date, or a title with the lesson's number: `# 1. Mutate`."""
    found = list(dropwhile(lambda start: not start.sure and start.ordinal != 1, found))
    if len(found) < 2 or found[0].labelled or found[1].ordinal != 1:
        return found
    first, *rest = found
    apart = first.typed["point"] or (first.dressed and all(x.style != first.style for x in rest))
    outer = rest[0].indent <= min(start.indent for start in rest) + 1
    if apart and outer and any(start.style == rest[0].style for start in rest[2:]):
        return rest
    titles = {lesson.title.lower() for language in LANGUAGES for lesson in lessons(language)}
    return rest if without_dress(first.rest).lower() in titles else found


def answer_starts(found: list[Start]) -> list[Start]:
    """The lines that are numbered as the first is, and the one that may fill each gap in them."""
    if not found:
        return []
    first = found[0]
    found = [x for x in found if x.indent <= first.indent + 1]
    # A list inside an answer is indented, or it is marked another way and has its own number 1.
    inner = {x.style for x in found if x.ordinal == 1 and not x.typed["answer"]} - {first.style}
    found = [x for x in found if x.style not in inner]
    replies = [x for x in found if x.typed["answer"] and (x.sure or first.typed["question"])]
    alike = [x for x in found if x.style == first.style and not x.typed["point"]]
    # Where the first is written as `Q1 text`, with no mark, so may the others be.
    starts = {*replies, *(x for x in alike if x.sure or not first.sure)}
    taken, spaced = {x.ordinal for x in starts}, any(x.rest[:1].isspace() for x in starts)
    for number in (each for each in NUMBERS if each not in taken):
        after = max((x.line for x in starts if x.ordinal == number - 1), default=-1)
        gap = [x for x in found if x.ordinal == number and x.line > after]
        gap = [x for x in gap if x.sure and not x.typed["margin"]] or gap
        # Where the other numbers have a space after them, a last line `3.5 times` may be text.
        if gap[1:] or (gap and gap[0].typed["point"] and spaced and number + 1 not in taken):
            values = {"line": gap[0].line + 1, "text": gap[0].typed.string.strip()[:20]}
            raise CallcheckError(say("cli.answers_unclear", number=number, **values))
        starts.update(gap)
    return sorted(starts, key=lambda start: start.line)


def is_reply(start: Start, earlier: tuple[Start, str] | None) -> bool:
    """Whether a number comes again because it stood over the question the first time."""
    if earlier is None:
        return False
    return bool(start.typed["answer"] and earlier[0].typed["question"]) or only_asks(earlier[1])
