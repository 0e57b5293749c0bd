"""Takes from a typed answer what isn't the answer: its question, its label and marks round it."""

import re
from functools import cache
from itertools import islice

from callcheck.course import lessons
from callcheck.words import LANGUAGES, in_any_language


def any_of(key: str) -> str:
    """A pattern for the words that each language lists under this key, the longest first."""
    words = sorted(in_any_language("answers", key), key=len, reverse=True)
    return "|".join(map(re.escape, words)) or "(?!)"


LETTER = re.compile(r"[^\W_]")
RULE = re.compile(r"\s*(?:([-=*_~—] ?)\1{2,}+[-*_]?\s*)?")  # or an empty line
LABEL = re.compile(rf"(?i)[*_]{{0,2}}(?:{any_of('answer')})[*_]{{0,2}} ?[:：](?:\*\*|__)?")
# A question that is set apart: in bold or italics, or as a quotation or a heading.
SET_APART = re.compile(
    r"(\*\*|__|\*|_)[^*\n]+[?？]\1|(?:[>#].*\n)*[>#].*[?？][*_ ]*$", re.MULTILINE
)


def bare_answers(sections: list[str]) -> list[str]:
    sections = [trimmed(section) for section in sections]
    firsts = [section.partition("\n")[0] for section in sections]
    several = sum(bool(SET_APART.match(section)) for section in sections) > 1
    all_ask = all(map(is_question, firsts)) and sum("\n" in each for each in sections) > 1
    answers = []
    # An answer may open with a question of its own, so the layout has to say that it was asked.
    for section, first in zip(sections, firsts, strict=True):
        apart, below = SET_APART.match(section), trimmed(section[len(first) :])
        if (answer := after_our_question(section)) is not None:
            answers.append(answer)
        elif apart and (several or apart[1] == "**"):
            after = trimmed(section[apart.end() :])
            answers.append(after if after or several else without_dress(section))
        else:
            asked = is_question(first) and (all_ask or LABEL.match(below))
            answers.append(below if asked else section)
    again = [re.match(rf"{n}(?:[.)] |[、．])", answer) for n, answer in enumerate(answers, 1)]
    if all(again):  # numbered once over the question, and once more over the answer
        answers = [number.string[number.end() :].strip() for number in again if number]
    return list(map(without_label, answers))


def trimmed(text: str) -> str:
    """Without a rule above or below it, and no longer a quotation if all of it is one."""
    lines = text.split("\n")
    kept = [n for n, line in enumerate(lines) if not RULE.fullmatch(line) and line.strip() != ">"]
    lines = lines[kept[0] : kept[-1] + 1] if kept else [text.strip().strip(">")]
    if all(re.match(r">(?: |$)|\s*$", line) for line in lines):
        lines = [line[2:] for line in lines]
    return "\n".join(lines).strip()


def after_our_question(text: str) -> str | None:
    """One of the course's own questions is known by its letters, however it is laid out."""
    letters = list(islice(LETTER.finditer(text), 2000))
    typed = "".join(letter[0] for letter in letters)
    for question in course_questions():
        if typed.startswith(question):
            rest = text[letters[len(question) - 1].end() :]
            return trimmed(re.sub(r"""^[`"”’)）]*[.?。？]?["”]?[*_]*""", "", rest))
    return None


def without_label(answer: str) -> str:
    """`Answer:` goes, but `A:` stays if there is a `B:`."""
    if (label := LABEL.match(answer)) and not re.search(r"\bB[:：]", answer):
        return trimmed(answer[label.end() :]) or answer
    return answer


def is_question(line: str) -> bool:
    return without_dress(line).endswith(("?", "？"))


def only_asks(section: str) -> bool:
    return is_question(section) or after_our_question(trimmed(section)) == ""


def without_dress(text: str) -> str:
    return text.strip("*_> \t\n")


@cache
def course_questions() -> list[str]:
    course = (lesson for language in LANGUAGES for lesson in lessons(language))
    return ["".join(LETTER.findall(each.ask)) for lesson in course for each in lesson.questions]
