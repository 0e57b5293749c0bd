"""Sets up cases for lesson 12's review."""

from types import ModuleType
from typing import Any


def trials(**cases: str) -> dict[str, list[bool]]:
    """Each case's results, from a letter for each trial: P for a pass, and F for a failure."""
    if strays := set("".join(cases.values())) - {"P", "F"}:
        raise ValueError(f"a trial is P or F, not {min(strays)!r}")
    return {id: [letter == "P" for letter in letters] for id, letters in cases.items()}


def run(code: ModuleType, *outcomes: object) -> Any:
    """Call `run_eval` on one case, whose trials return these in turn, or raise them."""
    waiting = iter(outcomes)

    def trial(_: object) -> object:
        if isinstance(outcome := next(waiting), BaseException):
            raise outcome
        return outcome

    return code.run_eval([{"id": "case"}], trial, len(outcomes))["case"]
