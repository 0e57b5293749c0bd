"""The widgets of lessons 5 and 6."""

import re

import pytest

from callcheck.course import find
from callcheck.notebook import Session
from callcheck.progress import Progress
from callcheck.replay import load
from callcheck.replay.recording import events
from tools.notebooks import read


@pytest.fixture
def streams(tmp_path, grader, monkeypatch):
    lesson = find("l06")
    session = Session(lesson)
    session.progress = Progress(session.unread.append, tmp_path)
    verdict = grader.run(lesson, lesson.blank_starter, "seed")
    monkeypatch.setattr(session, "verdict", lambda: verdict)
    return session.play()


def test_another_stream_starts_at_its_first_chunk(streams):
    menu, slider = streams.controls["stream"], streams.controls["received"]
    for _, name in reversed(menu.options):
        slider.value = slider.max
        menu.value = name
        total = len(events(load(f"l06/{name}").exchanges[0]["sse"]))
        assert (slider.value, slider.max) == (1, total)
        assert f"Chunk 1 of {total}" in streams.picture.value


def test_the_interleaved_calls_run_from_the_chunk_that_the_guess_names(streams):
    seen = []
    for received in (9, 10, 11):
        streams.controls["received"].value = received
        picture = streams.picture.value
        seen.append((picture.count("allow it"), "collect_stream returns" in picture))
    assert seen == [(1, False), (2, False), (2, True)]


@pytest.mark.parametrize("language", ["en", "zh"])
@pytest.mark.parametrize("lesson_id", ["l05", "l06"])
def test_no_column_is_named_by_its_side_since_columns_may_stack(lesson_id, language):
    lesson = find(lesson_id, language)
    texts = [cell.source for cell in read(lesson.notebook).cells] + [*lesson.widget.values()]
    texts += [guess.ask + guess.answer for guess in lesson.guesses.values()]
    assert re.findall(r"(?i)on the (?:left|right)|[左右][边侧]", " ".join(texts)) == []
