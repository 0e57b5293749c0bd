"""A sample as the model reads it, with the tokens that carry loss in colour."""

from types import ModuleType

import ipywidgets

from callcheck.notebook import Html, Play, Session, card, menu, note, origin, tag
from callcheck.notebook.views import MONO, TONES
from lessons.worlds.samples import example_runs, toy_tokenize


def coloured(text: str, mask: list[bool]) -> Html:
    """Neighbouring tokens differ in shade, so that they can be counted."""
    pieces = []
    for number, ((start, end), learned) in enumerate(zip(toy_tokenize(text), mask, strict=True)):
        shade = (0.22, 0.42)[number % 2] if learned else (0.0, 0.12)[number % 2]
        style = f"background:rgba({TONES['good' if learned else 'plain']},{shade})"
        pieces.append(tag("b" if learned else "span", text[start:end], style=style))
    return tag("div", *pieces, style=f"{MONO};line-height:1.6")


def play(lesson: Session) -> Play:
    words, runs = lesson.words, example_runs()

    def draw(code: ModuleType, example: str, loss_on: str, action: int) -> Html:
        sample = code.make_sample(*runs[example])
        actions, showing = code.split_actions(sample), ""
        if action := min(action, len(actions)):
            chosen = actions[action - 1]
            sample = {**sample, "messages": chosen["prompt"] + chosen["completion"]}
            showing = words["showing"].format(action=action)
        if action or loss_on == "last":
            *past, last = sample["messages"]
            sample = {**sample, "messages": [*({**m, "weight": 0} for m in past), last]}
        mask = [flag or loss_on == "everything" for flag in code.loss_mask(sample, toy_tokenize)]
        count = words["count"].format(learned=sum(mask), total=len(mask), actions=len(actions))
        picture = card(f"{count} {showing}", coloured(code.as_text(sample), mask))
        return origin({"kind": "scripted"}) + picture + note(words["key"])

    example = menu(words, "example", *runs)
    example.value = "looks"
    loss_on = menu(words, "mask", "actions", "everything", "last")
    action = ipywidgets.IntSlider(0, min=0, max=4, description=words["action"])
    return Play(lesson, draw, example=example, loss_on=loss_on, action=action)
