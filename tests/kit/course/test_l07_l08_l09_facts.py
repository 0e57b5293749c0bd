"""The figures that lessons 7 to 9 state, and what their widgets show."""

from collections import Counter

import pytest

from callcheck import replay
from callcheck.course import find
from callcheck.notebook import Html, Session
from callcheck.progress import Progress
from callcheck.words import say
from lessons.worlds.tickets import TICKETS
from solution.l07_retry_and_fallback import triage
from tools.notebooks import code_cells, read


@pytest.fixture
def widget(tmp_path, grader, monkeypatch):
    """Opens a lesson's Play, and gives a function from settings to the picture."""

    def make(lesson_id):
        lesson = find(lesson_id, "en")
        session = Session(lesson)
        session.progress = Progress(session.unread.append, tmp_path)
        verdict = grader.run(lesson, lesson.blank_starter, "seed")
        monkeypatch.setattr(session, "verdict", lambda: verdict)
        play = session.play()
        defaults = {name: control.value for name, control in play.controls.items()}
        return lambda **settings: play.draw(session.reference(), **defaults | settings)

    return make


@pytest.mark.parametrize(
    ("lesson", "guess", "shown"),
    [
        ("l07", "draft", "'category': 'delivery'"),
        ("l07", "busy", str([429] * 9)),
        ("l07", "second", 'assistant {"category": "accounting"'),
        ("l07", "endings", "SmolLM2 SmolLM3 accepted_at_once 6 27 accepted_on_retry 2 4"),
        ("l07", "endings", "bad_reply 21 5 over_budget 7 0"),
        ("l07", "wrong", "accepted 8 31 right 1 24 wrong 7 7"),
        ("l08", "round_trip", "still_calling"),
        ("l08", "no_result", "BadRequestError"),
        ("l08", "two_models", "SmolLM3-3B. Picked to show this case"),
        ("l08", "two_models", "80 is not a valid port number"),
        ("l08", "inside", "'../project-private/diary.txt': True, '/diary.txt': False"),
        ("l09", "next", "4 720 read_file"),
        ("l09", "next", "5 959 read_file"),
        ("l09", "fifty", "'ratio': 106"),
        ("l09", "cost", "'step_limit', 'steps': 3, 'tokens': 1090, 'cost': 0.0"),
        ("l09", "blank", "Show the answer '' scripted"),
        ("l09", "half", "UnicodeEncodeError"),
        ("l09", "repeats", "'repeat_limit', 'steps': 4"),
    ],
)
def test_a_guess_shows_what_its_answer_says(lesson, guess, shown):
    cells = code_cells(read(find(lesson, "en").notebook))
    [cell] = [x for x in cells if f'predict("{guess}"' in "".join(x.source.split())]
    assert shown in cell.outputs[0].data["text/plain"]


def test_the_two_models_had_the_same_first_requests():
    for name in TICKETS:
        weaker, stronger = (
            {**replay.load(f"l07/{prefix}{name}").exchanges[0]["request"], "model": ""}
            for prefix in ("", "stronger_")
        )
        assert weaker == stronger


def test_the_stronger_models_bad_replies_are_cut_off_or_open_with_a_paragraph():
    faults = Counter()
    for name, (setting, ticket) in TICKETS.items():
        client, messages = replay.client(f"l07/stronger_{name}"), setting.messages(ticket)
        triage(client, "recorded", messages, setting.tools, setting.categories)
        assert replay.transport_of(client).reworded == []
        for before, message in zip(messages[1:], messages[2:], strict=False):
            if message["role"] == "user" and "cut_off" in message["content"]:
                faults["cut_off"] += 1
            elif message["role"] == "user":
                faults["paragraph"] += before["content"].index('{"category"') > 50
    assert faults == {"cut_off": 6, "paragraph": 3}


def test_lesson_7s_widget_opens_on_the_stronger_model_and_flags_the_other_feedback(widget):
    draw, notice = widget("l07"), say("notebook.reworded")
    stronger, weaker = draw(), draw(model="weaker")
    assert ("SmolLM3" in stronger, notice in stronger) == (True, False)
    assert ("SmolLM2" in weaker, notice in weaker) == (True, True)
    assert "Accepted {'category': 'bug'" in draw(ticket_id="feedback_11").text
    for trouble, requests, reason in [("all_429", 3, "unavailable"), ("all_200", 2, "provider_")]:
        text = draw(trouble=trouble).text
        assert (text.count("HTTP "), reason in text) == (requests, True)


def test_lesson_8s_widget_leads_with_the_newest_step(widget):
    draw = widget("l08")
    for run, steps, shown in [
        ("stronger_solved", 3, "is incorrect because"),
        ("why", 5, "571 sent"),
        ("guess", 5, "864 sent + 95 written"),
    ]:
        newest, earlier = (Html(x).text for x in draw(run=run, steps=steps).split("<details>"))
        assert f"Step {steps}" in newest
        assert shown in newest
        assert (f"Step {steps - 1}" in newest, f"Step {steps - 1}" in earlier) == (False, True)
    assert "HTTP 400" in draw(keep="call", steps=2)


def test_lesson_9s_widget_names_the_repeat(widget):
    draw = widget("l09")
    assert "asked for" not in draw().text
    assert "does finish repeat_limit asked for build_status({}) 4 times" in draw(repeats=3).text


def test_lesson_9s_widget_bears_out_its_answers(widget):
    draw = widget("l09")
    flooded = draw(tokens=2000).text.partition("huge result token_limit 2 8 ")[2].split()[0]
    assert 9_500 < int(flooded.replace(",", "")) < 10_500
    tightest = {"steps": 7, "repeats": 4, "result_size": 2000}
    for ending in (
        "ever repeat_limit",
        "page step_limit",
        "result result_limit",
        "finish answered",
    ):
        assert ending in draw(**tightest).text
    for tighter in ({"steps": 6}, {"repeats": 3}, {"result_size": 1000}):
        assert "answered" not in draw(**tightest | tighter).text
