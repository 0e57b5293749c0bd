"""All 36 stocks as a grid: two captured models, and plain code."""

from types import ModuleType

import ipywidgets

from callcheck.notebook import Html, Play, Session, card, columns, menu, note, provenance, tag
from callcheck.notebook.logs import timeline
from callcheck.notebook.views import TONES
from lessons.worlds.stock import Case, Event, Executor, grid, run_model, run_policy

MODELS = {"weaker": "", "stronger": "stronger_"}  # how the names of their recordings start
CELL = "padding:4px 5px;text-align:center;white-space:nowrap"
BOARD = "display:inline-block;vertical-align:top;margin-right:16px"  # they stack if they must
GRID = "margin:4px 0 12px;font-size:11px;table-layout:auto;border-collapse:collapse"


def asks_both(case: Case) -> list[Event]:
    executor = Executor(case)
    for warehouse in case.stock:
        executor.look_up(warehouse)
    return [*executor.events, run_policy(case)[-1]]


def guesses(case: Case) -> list[Event]:
    return Executor(case).finish("HZ", False, f"HZ can supply {case.need} units of {case.sku}.")


def play(lesson: Session) -> Play:
    words, cases = lesson.words, grid()
    clients = {who: {n: lesson.replay(start + n) for n in cases} for who, start in MODELS.items()}
    rivals = {"policy": run_policy, "asks_both": asks_both, "guesses": guesses}
    runs = {who: {n: drive(case) for n, case in cases.items()} for who, drive in rivals.items()}
    for who in MODELS:
        runs[who] = {n: run_model(clients[who][n], lesson.model, case) for n, case in cases.items()}

    def draw(code: ModuleType, rival: str, judge: str, hz: int, sz: int) -> Html:
        chosen = f"hz{hz}_sz{sz}"

        def selected(who: str, name: str) -> object:
            last = runs[who][name][-1] if runs[who][name] else {}
            return last.get("selected_warehouse", words["no_final"])

        def problems(who: str, name: str) -> list[str]:
            return list(code.check_trajectory(runs[who][name], **cases[name].facts))

        def passes(who: str, name: str) -> bool:
            if judge == "answer":
                return bool(
                    selected(who, name) == code.plan(cases[name].need, cases[name].stock)[1]
                )
            return not problems(who, name)

        def square(who: str, name: str) -> Html:
            mark, tone = ("✓", "good") if passes(who, name) else ("✗", "bad")
            style = f"{CELL};background:rgba({TONES[tone]},0.2)"  # flat, since it isn't a button
            outline = ";outline:2px solid;outline-offset:-2px" * (name == chosen)
            label = f"{mark} {selected(who, name) or words['none']}"
            return tag("td", label, style=style + outline)

        def heading(label: object) -> Html:
            return tag("th", label, style=CELL)

        def board(who: str) -> Html:
            passed = sum(passes(who, name) for name in cases)
            title = words["score"].format(who=words[who], passed=passed, total=len(cases))
            rows = [
                [heading(h), *(square(who, f"hz{h}_sz{s}") for s in range(6))] for h in range(6)
            ]
            head = [heading(label) for label in (words["corner"], *range(6))]
            lines = (tag("tr", *row, style="background:none") for row in [head, *rows])
            squares = tag("table", *lines, style=GRID)
            return tag("div", tag("b", title), squares, style=BOARD)

        def story(who: str) -> Html:
            found = problems(who, chosen)
            verdict = [tag("div", f"✗ {problem}") for problem in found] or [
                tag("div", words["sound"])
            ]
            source = provenance(clients[who][chosen]) if who in MODELS else Html("")
            log = source + timeline(runs[who][chosen])
            return card(words[who], log, *verdict, tone="bad" if found else "good")

        return Html("").join(
            [
                tag("div", *map(board, [*MODELS, rival])),
                note(words["chosen"].format(hz=hz, sz=sz, need=cases[chosen].need)),
                columns(*map(story, MODELS)),
                story(rival),
            ]
        )

    return Play(
        lesson,
        draw,
        rival=menu(words, "rival", *rivals),
        judge=menu(words, "judge", "answer", "trajectory"),
        hz=ipywidgets.IntSlider(2, min=0, max=5, description=words["hz"]),
        sz=ipywidgets.IntSlider(5, min=0, max=5, description=words["sz"]),
    )
