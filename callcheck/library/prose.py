"""Takes the course out of comments and documents, so that they read rightly without it."""

import io
import re
import tokenize
from collections.abc import Iterator, Mapping
from itertools import pairwise

LESSON = re.compile(r"\b([Ll])essons? (\d+)(?:(?:,| and| to) \d+)*('s)?")
STATEMENT_ENDS = (tokenize.NEWLINE, tokenize.INDENT, tokenize.DEDENT)


def reworded(text: str, modules: Mapping[int, str]) -> str:
    """Where a lesson is named, name its module. `modules` has them by the lesson's number."""

    def instead(found: re.Match[str]) -> str:
        the = "The" if found[1] == "L" else "the"
        module = modules.get(int(found[2]))
        return the if found[3] else f"`{module}`" if module else f"{the} library"

    return LESSON.sub(instead, text)


def without_course(source: str, number: int | None, modules: Mapping[int, str]) -> str:
    """Only comments and docstrings change. `number` is the lesson's, by which a clause is known."""
    clauses = rf"(?:[Cc]lauses? )?{number}\.\d+(?:(?:,| and| to) {number}\.\d+)*"
    cited = re.compile(rf" \({clauses}\)|(?<=^#) {clauses}(?:[:.]|$|(?= [A-Z]))")
    lines = source.split("\n")
    for token in reversed([*remarks_in(source)]):
        text = re.sub(r'\A("""|# )Given\.\s+', r"\1", cited.sub("", token.string))
        if text != token.string or LESSON.search(text):
            text = reworded(text, modules) if LESSON.sub("", text).strip("#. ") else ""
            (first, start), (last, end) = token.start, token.end
            line = (lines[first - 1][:start] + text + lines[last - 1][end:]).rstrip()
            lines[first - 1 : last] = [line] if line else []
    return "\n".join(lines)


def remarks_in(source: str) -> Iterator[tokenize.TokenInfo]:
    """The comments, and each string that is a whole statement."""
    tokens = [*tokenize.generate_tokens(io.StringIO(source).readline)]
    before = tokenize.NEWLINE
    for token, after in pairwise(tokens):
        alone = before in STATEMENT_ENDS and after.type == tokenize.NEWLINE
        if token.type == tokenize.COMMENT or (token.type == tokenize.STRING and alone):
            yield token
        before = before if token.type in (tokenize.COMMENT, tokenize.NL) else token.type


def part_of(page: str, first: str, stop: str) -> str:
    """A document from one heading up to another. A link into the course becomes its words."""
    text = page[page.index(f"\n## {first}\n") + 1 : page.index(f"\n## {stop}\n")]
    return re.sub(r"\[([^\]]+)\]\((?!https?:|#|evals\.md\))[^)]+\)", r"\1", text)
