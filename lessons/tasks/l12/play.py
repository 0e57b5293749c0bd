"""Slide k, change what counts as a pass, and watch two prompts' scores move."""

from functools import cache, partial
from math import nan
from types import ModuleType
from typing import Any
from unicodedata import normalize

import ipywidgets

from callcheck.notebook import Html, Play, Session, badge, menu, note, origin, table, tag
from callcheck.notebook.views import TONES
from callcheck.replay import load
from lessons.worlds.errands import (
    PROMPTS,
    REQUESTS,
    TRIALS,
    calls_in,
    errand_cases,
    errand_tasks,
    is_empty,
)
from solution.l04_chat_tools import read_message

MEASURES = ("task_done", "right_arguments", "valid_form")
PARTS = ("all", "working", "held_out", *REQUESTS)


@cache
def results(code: ModuleType, prompt: str, measure: str) -> dict[str, list[bool]]:
    cases = errand_cases()
    replies = {case["id"]: iter(load(f"l12/{prompt}_{case['id']}").exchanges) for case in cases}

    def trial(case: dict[str, Any]) -> Any:
        message = read_message(next(replies[case["id"]])["response"])
        if is_empty(message):
            return False
        return code.grade(calls_in(message), errand_tasks(), case["expected"])[measure]

    return dict(code.run_eval(cases, trial, TRIALS))


def cases_in(part: str) -> list[dict[str, Any]]:
    return [
        case
        for case in errand_cases()
        if part in ("all", case["kind"], "held_out" if case["held_out"] else "working")
    ]


def share(typed: str) -> float:
    """Read "75%" or "0.75". What is no number gives NaN, which `exit_status` refuses."""
    text = normalize("NFKC", typed).strip()  # A Chinese keyboard may type full-width signs.
    try:
        return float(text[:-1]) / 100 if text.endswith("%") else float(text)
    except ValueError:
        return nan


def band(score: float, low: float, high: float, tone: str) -> Html:
    """A scale from 0 to 1, with the interval shaded and the score marked."""

    def piece(left: float, width: str, alpha: float) -> Html:
        place = f"position:absolute;top:0;height:12px;left:{left:.1%};width:{width}"
        return tag("div", style=f"{place};background:rgba({TONES[tone]},{alpha})")

    scale = "position:relative;height:12px;width:220px;background:rgba(128,128,128,0.15)"
    return tag("div", piece(low, f"{high - low:.1%}", 0.35), piece(score, "3px", 1), style=scale)


def ticks(row: list[bool], score: float) -> Html:
    marks = (badge("✓", "good") if passed else badge("✗", "bad") for passed in row)
    return tag("span", *marks, f"{score:.0%}", style="white-space:nowrap")


def draw(
    words: dict[str, str], code: ModuleType, k: int, measure: str, part: str, threshold: str
) -> Html:
    cases = cases_in(part)
    runs = {
        prompt: {case["id"]: results(code, prompt, measure)[case["id"]] for case in cases}
        for prompt in PROMPTS
    }

    def scored(score: float, tone: str) -> Html:
        low, high = code.interval(score, len(cases))
        return band(score, low, high, tone) + words["range"].format(score=score, low=low, high=high)

    def status(number: int) -> Html:
        if number == 2:
            return badge(words["bad"], "warn") + note(words["threshold_help"])
        return badge(words["missed"], "bad") if number else badge(words["met"], "good")

    scores = table(
        (
            [
                prompt,
                scored(float(code.pass_at_k(trials, k)), "info"),
                scored(float(code.pass_hat_k(trials, k)), "warn"),
                status(code.exit_status(trials, k, share(threshold))),
            ]
            for prompt, trials in runs.items()
        ),
        head=[words[key].format(k=k) for key in ("prompt", "at", "hat", "status")],
    )
    better, worse = code.compare(runs["plain"], runs["rules"])
    chance = code.sign_test(better, worse)
    split = words["split"].format(name="rules", better=better, worse=worse, chance=chance)
    grid = []
    for case in cases:
        rows = [trials[case["id"]] for trials in runs.values()]
        cells = [ticks(row, float(code.pass_hat_k({case["id"]: row}, k))) for row in rows]
        grid.append([case["id"], words[f"case_{case['id']}"], *cells])
    return (
        scores
        + tag("div", split)
        + note(words["sample"].format(cases=len(cases), trials=TRIALS, k=k))
        + table(grid, head=["id", words["request"], *PROMPTS])
        + origin(load("l12/plain_invoice").origin)
    )


def play(lesson: Session) -> Play:
    words = lesson.words
    return Play(
        lesson,
        partial(draw, words),
        k=ipywidgets.IntSlider(1, min=1, max=TRIALS, description=words["k"]),
        measure=menu(words, "measure", *MEASURES),
        part=menu(words, "part", *PARTS),
        threshold=ipywidgets.Text("80%", description=words["threshold"]),
    )
