"""What a run of training leaves behind: every try that the model made, and no weights."""

import json
from pathlib import Path
from statistics import mean
from typing import Literal

from pydantic import BaseModel, Field

from callcheck import ROOT, CallcheckError
from callcheck.files import MB, parse_json, read_at_most
from lessons.training.words import sentence

OURS, YOURS = Path(__file__).with_name("runs"), ROOT / ".callcheck" / "training"


class Try(BaseModel):
    """`weak` and `strict` are what the lesson's two rewards make of it, whichever one paid."""

    arguments: str
    weak: float
    strict: float
    reward: float | None = None  # none is paid for a held-out try

    @property
    def ids(self) -> int:
        return self.arguments.count(",") + 1


class Group(BaseModel):
    prompt: str
    target_id: str
    tries: list[Try] = Field(min_length=1)


class Training(BaseModel):
    format: Literal[1] = 1
    model: str
    reward: str
    seed: int
    device: str
    seconds: float
    steps: list[list[Group]] = Field(min_length=1)
    old: list[Group]  # the held-out tries after the warm-up
    new: list[Group]  # and after training
    comparison: dict[str, int]

    def curve(self, measure: str) -> list[float]:
        return [average(step, measure) for step in self.steps]

    def as_bytes(self) -> bytes:
        return json.dumps(self.model_dump(exclude_none=True), separators=(",", ":")).encode()


def values(groups: list[Group], measure: str) -> list[float]:
    return [getattr(tried, measure) for group in groups for tried in group.tries]


def average(groups: list[Group], measure: str) -> float:
    return float(mean(values(groups, measure)))


def read(path: Path) -> Training:
    try:
        return Training.model_validate(parse_json(read_at_most(path, 5 * MB)))
    except (OSError, ValueError):
        raise CallcheckError(sentence("unreadable", file=path.name)) from None


def ours(reward: str) -> list[Training]:
    """The course's runs under "weak" or "strict", one for each seed."""
    return [read(path) for path in sorted(OURS.glob(f"{reward}-*.json"))]


def yours() -> list[Path]:
    return sorted(YOURS.glob("[!.]*.json"))
