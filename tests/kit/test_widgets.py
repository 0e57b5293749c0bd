"""Widget callbacks, without a browser."""

import ipywidgets
import pytest

from callcheck.course import lessons
from callcheck.notebook import Session
from callcheck.progress import Progress
from callcheck.words import say

MARKUP = '<img src=x onerror="alert(1)">'


@pytest.fixture
def session_for(tmp_path, grader, monkeypatch):
    """A notebook's `lesson`, with progress of its own, that grades the file given."""

    def make(lesson, source):
        session = Session(lesson)
        session.progress = Progress(session.unread.append, tmp_path)
        monkeypatch.setattr(session, "verdict", lambda: grader.run(lesson, source, "seed"))
        return session

    return make


def settings(control):
    if hasattr(control, "options"):
        return [("index", index) for index in range(len(control.options))]
    if isinstance(control, ipywidgets.Textarea | ipywidgets.Text):
        texts = ["", "{", "[1]", "null", MARKUP, f'[{{"id": "{MARKUP[:10]}>"}}]', control.value]
        return [("value", text) for text in texts]
    if isinstance(control.value, bool):
        return [("value", not control.value), ("value", control.value)]
    return [("value", value) for value in (control.min, control.max, control.value)]


@pytest.mark.parametrize("lesson", lessons(), ids=lambda lesson: lesson.id)
def test_every_control_of_a_lessons_widget_draws_a_picture(session_for, lesson):
    play = session_for(lesson, lesson.blank_starter).play()
    pictures = set()
    for control in play.controls.values():
        for name, value in settings(control):
            setattr(control, name, value)
            assert say("notebook.raised") not in play.picture.value
            assert say("notebook.reference_means")[-20:] in play.picture.value
            assert "<img src=x" not in play.picture.value
            pictures.add(play.picture.value)
    assert len(pictures) > 2
