"""Given. Turns an agent's own runs into training data."""

import json
import re
from collections.abc import Callable, Iterable

from .calls import Run
from .l04_chat_tools import Message
from .l11_trajectories import check_log
from .l13_training_data import export as export_records
from .l13_training_data import make_sample
from .replies import Json

Check = Callable[[Run], list[str]]
CHAT_FIELDS = ("role", "content", "name", "tool_calls", "tool_call_id")
MARKER = re.compile(r"<\|\w+\|>")  # such as <|im_end|>, which a tokenizer reads as a turn's end


def export(runs: Iterable[Run | Json], check: Check = lambda run: []) -> tuple[str, str]:
    """Return two JSONL texts: the samples to train on, and the runs that failed.

    `check` lists what is wrong with a `Run`, and one with any problem isn't trained on.
    A run may also be a dict of `prompt`, `tools`, `events`, `stop_reason` and `problems`.
    """
    records = [as_record(run, check) if isinstance(run, Run) else run for run in runs]
    if not all(isinstance(record, dict) and "events" in record for record in records):
        raise TypeError("a log has no prompt and no tools to train on: give export([run])")
    return export_records(records)


def as_record(run: Run, check: Check) -> Json:
    """The prompt is what comes before the log's own messages, at the end of the history."""
    history = [{key: each[key] for key in CHAT_FIELDS if key in each} for each in run.messages]
    record = {"tools": run.tools, "events": run.events, "stop_reason": run.stop_reason}
    problems = check_log(run.events)
    logged = [] if problems else make_sample([], [], run.events)["messages"]
    prompt = history[: max(0, len(history) - len(logged))]
    if outline(history[len(prompt) :]) != outline(logged):
        prompt, problems = history, ["the history doesn't end as the log does, as after a cut"]
    elif not run.tools and any(event["kind"] == "call" for event in run.events):
        problems = [*problems, "the run doesn't say which tools the model had"]
    if marker := MARKER.search(json.dumps([history, run.tools])):
        problems = [*problems, f"its text holds a chat template's marker, {marker[0]}"]
    return record | {"prompt": prompt, "problems": [*problems, *check(run)]}


def outline(messages: list[Message]) -> list[str]:
    """What a history and a log must agree on: who spoke, and what each result said."""
    return [each["content"] if each["role"] == "tool" else each["role"] for each in messages]
