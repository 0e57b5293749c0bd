"""Give a pretend judge its faults, and see where many evals land, raw and corrected."""

from collections import Counter
from contextlib import suppress
from random import Random
from statistics import fmean
from types import ModuleType

import ipywidgets

from callcheck.notebook import Html, Play, Session, badge, note, tag
from callcheck.notebook.views import TONES
from lessons.worlds.claims import simulated

EVALS, NEW = 200, 300  # how many evals are simulated, and the new answers in each
BINS, HEIGHT = 50, 70  # of a chart; its height is in pixels
WIDE = "display:flex;max-width:760px"


def histogram(rates: list[float], truth: float, tone: str) -> Html:
    found = Counter(min(int(rate * BINS), BINS - 1) for rate in rates)
    tallest, fill = max(found.values()), f"flex:1;background:rgba({TONES[tone]},0.8)"
    bars = (
        tag("div", style=f"{fill};height:{HEIGHT * found[place] / tallest:.0f}px")
        for place in range(BINS)
    )
    line = tag(
        "div", style=f"position:absolute;left:{truth:.0%};height:100%;border-left:2px dashed"
    )
    frame = f"{WIDE};position:relative;align-items:flex-end;background:rgba({TONES['plain']},0.08)"
    ticks = (note(f"{percent}%") for percent in (0, 25, 50, 75, 100))
    axis = tag("div", *ticks, style=f"{WIDE};justify-content:space-between")
    return tag("div", *bars, line, style=frame) + axis


def play(lesson: Session) -> Play:
    words = lesson.words

    def chart(name: str, rates: list[float], truth: float, tone: str) -> Html:
        if not rates:
            return Html("")
        ranked, tail = sorted(rates), len(rates) // 20
        spread = words["spread"].format(mean=fmean(rates), low=ranked[tail], high=ranked[-1 - tail])
        return tag("div", badge(words[name], tone), spread) + histogram(rates, truth, tone)

    def draw(code: ModuleType, rate: int, misses: int, false_alarms: int, known: int) -> Html:
        rng, errors = Random(0), (misses / 100, false_alarms / 100)
        truths, raw, corrected, kappas = [True, False] * (known // 2), [], [], []
        for _ in range(EVALS):
            counts = code.tally(truths, simulated(truths, *errors, rng))
            verdicts = simulated([rng.random() < rate / 100 for _ in range(NEW)], *errors, rng)
            raw.append(fmean(verdicts))
            kappas.append(code.kappa(counts))
            with suppress(ValueError):
                corrected.append(code.corrected_rate(verdicts, counts))
        return (
            chart("raw", raw, rate / 100, "warn")
            + chart("corrected", corrected, rate / 100, "good")
            + tag("div", words["kappa"].format(kappa=fmean(kappas)))
            + tag("div", words["refused"].format(refused=EVALS - len(corrected), evals=EVALS))
            + note(words["chart"].format(evals=EVALS, known=known, new=NEW))
        )

    def slider(name: str, value: int, least: int = 0, most: int = 100, step: int = 5) -> object:
        return ipywidgets.IntSlider(
            value, min=least, max=most, step=step, description=words[name], continuous_update=False
        )

    return Play(
        lesson,
        draw,
        rate=slider("rate", 60),
        misses=slider("misses", 50),
        false_alarms=slider("false_alarms", 10),
        known=slider("known", 200, least=20, most=1000, step=20),
    )
