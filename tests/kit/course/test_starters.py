"""A starter opens on the learner's work."""

import pytest

from callcheck.cells.source import Source
from callcheck.course import lessons

LAST_LINE = 60  # for the `def` of the first blank
# Where the given code above the first blank is itself the lesson, and why.
READ_FIRST = {
    "l09": "Each blank reads or fills the fields of `Limits`, `Run` and `Reply`, and names them.",
}


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_the_first_blank_is_near_the_top_unless_what_is_above_it_is_the_lesson(lesson):
    pieces = Source(lesson.blank_starter.read_text("utf-8")).pieces
    line = next(piece.node.lineno for piece in pieces if piece.is_blank)
    if lesson.id in READ_FIRST:
        assert line > LAST_LINE, "it no longer needs to be an exception"
    else:
        assert line <= LAST_LINE, "move given code below the blanks, or into a given module"
