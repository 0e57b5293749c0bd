"""Pictures of training, for lesson 21's notebook and its widget."""

from base64 import b64encode
from collections.abc import Iterator, Mapping, Sequence

from markupsafe import Markup

from callcheck.notebook import Html, badge, code_block, note, table
from callcheck.notebook.curves import INK, LEFT, WIDTH, drawing, level, show_drawing, stroke, text
from callcheck.words import say
from lessons.training.runs import Group, Training, average, values
from lessons.training.words import sentence

Panels = Mapping[str, Sequence[Sequence[float]]]  # for each title, lines of one rate a step
COLOURS = ("#3884ff", "#d9730d", "#2ea043")
SPAN = WIDTH - 44


def panel(left: int, title: str, lines: Sequence[Sequence[float]], at: int) -> Iterator[Markup]:
    count = max(map(len, lines))

    def x(step: int) -> float:
        return left + SPAN * (step - 1) / max(count - 1, 1)

    yield Markup('<g font-weight="bold">{}</g>').format(text(left + SPAN / 2, 18, title))
    yield stroke("".join(f"M{left} {level(n / 5):.0f}h{SPAN}" for n in range(6)), INK, 1, 0.3)
    yield from (text(x(step), level(0) + 20, str(step)) for step in (1, count // 2, count))
    yield text(left + SPAN / 2, level(0) + 38, sentence("axis"))
    for line, colour in zip(lines, COLOURS, strict=False):
        spots = (f"{x(step):.1f} {level(rate):.1f}" for step, rate in enumerate(line, 1))
        yield stroke("M" + "L".join(spots), colour, 2, 0.9)
    if at:
        yield stroke(f"M{x(at):.1f} {level(1):.0f}V{level(0):.0f}", COLOURS[1], 2, 0.9)


def drawn(panels: Panels, caption: str, at: int = 0) -> Markup:
    each = (panel(LEFT + n * WIDTH, *pair, at) for n, pair in enumerate(panels.items()))
    return drawing([list(parts) for parts in each], caption)


def chart(panels: Panels, caption: str) -> Html:
    """For a cell. Up to three lines a panel."""
    return show_drawing(drawn(panels, caption), caption)


def marked_chart(panels: Panels, caption: str, at: int = 0) -> Html:
    """For a widget or a guess, and perhaps with a line down the step `at`."""
    data = b64encode(drawn(panels, caption, at).encode()).decode()
    image = Html('<img src="data:image/svg+xml;base64,{}" alt="{}" style="max-width:100%">')
    return image.format(data, caption)


def source(runs: Sequence[Training]) -> Html:
    seeds = ", ".join(str(run.seed) for run in runs)
    about = sentence("source", model=runs[0].model.partition("/")[2], seeds=seeds)
    return note(badge(say("notebook.captured"), "good"), about)


def mark(score: float) -> Html:
    return badge(f"{score:g}", "good" if score else "bad")


def tries(group: Group, **more: Sequence[object]) -> Html:
    """A prompt and its tries. `more` are further columns."""
    rows = [
        [code_block(tried.arguments), mark(tried.weak), mark(tried.strict), *extra]
        for tried, *extra in zip(group.tries, *more.values(), strict=True)
    ]
    return code_block(group.prompt) + table(rows, ["", "target_is_done", "strict_reward", *more])


def before_and_after(runs: Sequence[Training]) -> Html:
    """Each run's held-out tries, after the warm-up and after training."""

    def row(run: Training) -> list[object]:
        sides, count = (run.old, run.new), len(values(run.new, "strict"))
        sums = ([sum(values(side, name)) for side in sides] for name in ("weak", "strict"))
        ids = "{:.1f} → {:.1f}".format(*(average(side, "ids") for side in sides))
        return [run.seed, *(f"{old:g} → {new:g} / {count}" for old, new in sums), ids]

    return table(map(row, runs), ["seed", "target_is_done", "strict_reward", "len(ids)"])
