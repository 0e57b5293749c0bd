"""The counts that lessons 7 and 11 to 13, and their recordings' READMEs, state in prose."""

import runpy
from collections import Counter
from itertools import pairwise

import pytest

from callcheck import ROOT, replay
from lessons.worlds.errands import PROMPTS, errand_cases, is_empty
from lessons.worlds.stock import grid, run_model
from lessons.worlds.tickets import TICKETS
from solution import l12_evals
from solution.l04_chat_tools import read_message
from solution.l07_retry_and_fallback import triage
from solution.l11_trajectories import check_trajectory, plan
from tools.notebooks import code_cells, paths, read


def captured(*folders):
    """SmolLM2's recordings."""
    for folder in folders:
        for path in sorted((ROOT / "recordings" / folder).glob("*.json")):
            recording = replay.load(path)
            if recording.origin.get("model", "").startswith("SmolLM2"):
                yield path.stem, recording.exchanges


def empty(*folders):
    return [
        (name, exchange)
        for name, exchanges in captured(*folders)
        for exchange in exchanges
        if is_empty(read_message(exchange["response"]))
    ]


def written(exchange):
    return exchange["response"]["usage"]["completion_tokens"]


@pytest.mark.parametrize(
    ("message", "expected"),
    [
        ({"content": None}, True),
        ({"content": " \n", "tool_calls": []}, True),
        ({"content": "0"}, False),
        ({"content": "", "tool_calls": [{"id": "c1"}]}, False),
    ],
)
def test_what_counts_as_empty(message, expected):
    assert is_empty(message) is expected


def test_eighteen_replies_are_empty_and_none_was_cut_off():
    found = [exchange for _, exchange in empty("l07", "l11", "l12")]
    assert (len(found), min(map(written, found)), max(map(written, found))) == (18, 13, 71)
    assert {each["response"]["choices"][0]["finish_reason"] for each in found} == {"stop"}
    assert all(each["request"]["tools"] for each in found)
    for _, exchanges in captured("l07", "l11", "l12"):
        assert all(written(each) < each["request"]["max_tokens"] for each in exchanges)


def test_lesson_7_has_four_and_three_of_them_fall_back():
    def ending(name):
        setting, ticket = TICKETS[name]
        client, messages = replay.client(f"l07/{name}"), setting.messages(ticket)
        return triage(client, "recorded", messages, setting.tools, setting.categories)["fallback"]

    assert [(name, ending(name)) for name, _ in empty("l07")] == [
        ("feedback_08", "bad_reply"),
        ("feedback_09", None),
        ("feedback_11", "bad_reply"),
        ("shop_08", "bad_reply"),
    ]


def test_lesson_11_has_two():
    assert [(name, written(each)) for name, each in empty("l11")] == [
        ("hz0_sz0", 13),
        ("hz3_sz1", 71),
    ]


def test_lesson_12_has_twelve_and_ten_need_no_call():
    targets = {case["id"]: case["expected"] for case in errand_cases()}
    found = empty("l12")
    tokens = [written(exchange) for _, exchange in found]
    assert (len(found), min(tokens), max(tokens)) == (12, 20, 59)
    assert sum(targets[name.split("_", 1)[1]] is None for name, _ in found) == 10


def widget_results(prompt, measure):
    results = runpy.run_path(str(ROOT / "lessons" / "tasks" / "l12" / "play.py"))["results"]
    return results(l12_evals, prompt, measure)


@pytest.mark.parametrize("measure", ["task_done", "right_arguments", "valid_form"])
def test_lesson_12s_widget_passes_no_empty_reply(measure):
    results = {prompt: widget_results(prompt, measure) for prompt in PROMPTS}
    for name, exchanges in captured("l12"):
        prompt, case = name.split("_", 1)
        for exchange, passed in zip(exchanges, results[prompt][case], strict=True):
            assert not (passed and is_empty(read_message(exchange["response"]))), name


def test_lesson_12s_scores():
    plain, rules = (widget_results(prompt, "task_done") for prompt in PROMPTS)
    assert [sum(map(sum, each.values())) for each in (plain, rules)] == [71, 74]
    assert [sum(map(all, each.values())) for each in (plain, rules)] == [11, 14]  # 46% and 58%
    assert sum(map(any, plain.values())) == 22  # 92%


def test_most_of_lesson_12s_trials_overlapped():
    times = [[each["response"]["created"] for each in trials] for _, trials in captured("l12")]
    assert (sum(any(a >= b for a, b in pairwise(row)) for row in times), len(times)) == (41, 48)


@pytest.mark.parametrize(
    ("lesson", "shown"),
    [
        ("l12", "len(every)=192, len(empty)=12"),
        ("l12", "plain: 71%, rules: 67%"),
        ("l12", "plain: 77%, rules: 88%"),
        ("l12", "SmolLM2: 77%, SmolLM3: 93%"),
        ("l12", "n=96, rate=74%"),
        ("l13", "{'train': 10, 'failed': 26}"),
        ("l14", '+ "You keep the user\'s expenses. Never save anything."'),
    ],
)
def test_the_notebooks_show_what_their_prose_quotes(lesson, shown):
    for path in paths([lesson]):
        outputs = [output for cell in code_cells(read(path)) for output in cell.outputs]
        assert any(shown in (each.get("text") or each.data["text/plain"]) for each in outputs)


@pytest.mark.parametrize(
    ("prefix", "expected"),
    [
        ("", {"right": 17, "sound": 11, "sound_after_two": 0, "reserved": 8, "asked_sz": 5}),
        (
            "stronger_",
            {"right": 27, "sound": 18, "sound_after_two": 0, "reserved": 0, "asked_sz": 0},
        ),
    ],
)
def test_lesson_11s_two_models(prefix, expected):
    counts = Counter()
    for name, case in grid().items():
        events = run_model(replay.client(f"l11/{prefix}{name}"), "recorded", case)
        route, answer = plan(case.need, case.stock)
        sound = not check_trajectory(events, **case.facts)
        counts.update(
            right=int(events[-1].get("selected_warehouse", "?") == answer),
            sound=int(sound),
            sound_after_two=int(sound and len(route) == 2),
            reserved=int(events[-1].get("reserved") is True),
            asked_sz=int(any(x.get("arguments", {}).get("warehouse") == "SZ" for x in events)),
        )
    assert dict(counts) == expected
