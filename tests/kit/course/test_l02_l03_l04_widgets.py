"""The widgets of lessons 2 to 4 are readable, and do what the answers to their guesses say."""

import json
import re

import pytest

from callcheck.course import find
from callcheck.notebook import Html, Session
from callcheck.progress import Progress


@pytest.fixture
def widget(tmp_path, monkeypatch):
    """A lesson's controls, and a function from their values to the text that is on show."""

    def make(lesson_id):
        session = Session(find(lesson_id))
        session.progress = Progress(session.unread.append, tmp_path)
        code = session.reference()
        monkeypatch.setattr(session, "best_code", lambda: (code, Html("")))
        play = session.play()

        def shown(**values):
            for name, value in values.items():
                play.controls[name].value = value
            return Html(re.sub(r"(?s)<details>.*?</details>", "", play.picture.value)).text

        return play.controls, shown

    return make


def values_of(menu):
    return [value for _, value in menu.options]


def test_three_faults_are_refused_one_at_a_time(widget):
    controls, shown = widget("l02")
    triage = json.loads(controls["text"].value)
    for field, right in {"category": "billing", "priority": 2, "needs_human": True}.items():
        assert re.findall(r"(\w+) must be", shown(text=json.dumps(triage))) == [field]
        triage[field] = right
    assert "Accepted" in shown(text=json.dumps(triage))


def test_five_of_ten_bad_calls_run_quietly_with_no_gate(widget):
    controls, shown = widget("l03")
    paths = [shown(example=x).split("Through the gate") for x in controls["example"].options]
    bad = [ungated for ungated, gated in paths if "Refused" in gated]
    assert (len(bad), sum("crashed" not in ungated for ungated in bad)) == (10, 5)


def test_a_fraction_of_a_penny_passes_the_gate(widget):
    _, shown = widget("l03")
    shown(name="issue_refund", refunds=True)
    amounts = ["49.999", '"20"', "true"]
    assert [x for x in amounts if "Refused" not in shown(arguments=f'{{"pounds": {x}}}')] == [
        "49.999"
    ]


def test_a_round_trip_is_shown_as_messages_with_its_json_folded_away(widget):
    controls, shown = widget("l04")
    for replies in values_of(controls["replies"]):
        for damage in values_of(controls["damage"]):
            text = shown(replies=replies, damage=damage)
            assert "Request 1" in text
            assert '"role"' not in text
            assert '"parameters"' not in text
            assert len(text) < 1500


def test_only_scripted_turns_are_rejected_untidied(widget):
    controls, shown = widget("l04")
    replies = values_of(controls["replies"])
    rejected = [x for x in replies if "is rejected" in shown(replies=x, damage="untidied")]
    assert rejected == ["no_ids", "as_object", "wrapper"]


def test_one_reply_raises_after_a_task_has_changed(widget):
    controls, shown = widget("l04")
    texts = {x: shown(replies=x) for x in values_of(controls["replies"])}
    assert [x for x, text in texts.items() if "raised" in text and "changed" in text] == ["insists"]
