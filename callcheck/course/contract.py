"""TASK.md, read as numbered clauses."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from textwrap import dedent

# "- **2.4 A short title.** The rule…", with any further lines indented.
CLAUSE = re.compile(r"^- \*\*([a-z]?\d+\.\d+) (.+?)[.。]?\*\*(.*)\n((?:\n*  .*\n)*)", re.MULTILINE)


@dataclass(frozen=True)
class Clause:
    id: str
    title: str  # plain text
    text: str  # Markdown


@dataclass(frozen=True)
class Contract:
    markdown: str

    @cached_property
    def clauses(self) -> dict[str, Clause]:
        return {
            number: Clause(number, title.replace("`", ""), f"{first}\n{dedent(rest)}".strip())
            for number, title, first, rest in CLAUSE.findall(self.markdown + "\n")
        }

    @property
    def body(self) -> str:
        """All but the title."""
        return self.markdown.partition("\n")[2].strip()

    @property
    def sections(self) -> list[str]:
        """The opening words, and then each heading with what is under it."""
        return [section.strip() for section in re.split(r"(?m)^(?=### )", self.body)]

    @property
    def terms(self) -> str:
        """The sections that have no clause, and so hold for all of them."""
        return "\n\n".join(x for x in self.sections if not CLAUSE.search(x + "\n"))

    def excerpt(self, clauses: Collection[str]) -> str:
        """These clauses, each under its own heading and that heading's opening words."""
        sections = (
            CLAUSE.sub(lambda clause: clause[0] * (clause[1] in clauses), section + "\n")
            for section in self.sections
        )
        return "\n".join(section for section in sections if CLAUSE.search(section)).strip()
