"""Given. An eval's saved result: a header, and then a line for each trial as it ends."""

import codecs
import json
import sqlite3
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

from .eval_cases import MOST_MB
from .eval_trials import Record

FORMAT = 1
OPENING = b'{"callcheck_eval":'
STATUSES = ("passed", "failed", "crashed", "timed_out", "unscored")
HEADER = ("function", "scorer", "code", "cases", "trials", "label")  # what two runs must share
START_AGAIN = "Save to another file, or add --fresh, which keeps this one as a backup"
UNFINISHED = (
    "Add --resume to carry on, if no prompt, model or setting has changed since it began. "
    "Otherwise add --fresh, which keeps it as a backup"
)


class TrialOutcome(NamedTuple):
    """As much of a trial as the report needs. Transcripts stay on disk."""

    status: str
    fault: str | None
    tokens: int | None


@dataclass
class Scoresheet:
    header: dict[str, Any] = field(default_factory=dict)
    outcomes: dict[tuple[str, int], TrialOutcome] = field(default_factory=dict)  # by id and trial
    size: int = 0  # of the file, without a half-written last line

    def add(self, record: Record) -> None:
        key, tokens = (record["id"], record["trial"]), (record["run"] or {}).get("tokens")
        if key in self.outcomes or key[1] not in range(self.header["trials"]):
            raise ValueError("the trial's number is repeated or out of range")
        if record["status"] not in STATUSES:
            raise ValueError("the status is unknown")
        tokens = tokens if isinstance(tokens, int) else None
        self.outcomes[key] = TrialOutcome(record["status"], record["fault"], tokens)

    def has_all(self, ids: list[str]) -> bool:
        trials = range(self.header["trials"])
        return all((name, trial) in self.outcomes for name in ids for trial in trials)

    def rows(self, ids: list[str]) -> dict[str, list[TrialOutcome]]:
        trials = range(self.header["trials"])
        return {name: [self.outcomes[name, trial] for trial in trials] for name in ids}


def check_is_result(path: Path) -> None:
    with path.open("rb") as file:
        start = file.read(64).removeprefix(codecs.BOM_UTF8)
    if not OPENING.startswith(start[: len(OPENING)]):  # A kill may leave less than the opening.
        raise ValueError(f"{path} is not a result that --save wrote. Name another file")


def read_result(path: Path) -> Scoresheet:
    """Only the last line may be half written, as after a kill. Any other damage is refused."""
    check_is_result(path)
    result, most = Scoresheet(), MOST_MB * 2**20
    with path.open("rb") as file:
        for number, line in enumerate(iter(partial(file.readline, most + 1), b""), 1):
            if len(line) > most:
                raise ValueError(f"{path}, line {number} is over the limit of {MOST_MB} MB")
            try:
                if number == 1:
                    result.header = header_in(json.loads(line))
                elif line.strip():
                    result.add(json.loads(line))
            except (ValueError, LookupError, TypeError, AttributeError, RecursionError) as error:
                torn = isinstance(error, json.JSONDecodeError | UnicodeDecodeError)
                if torn and not line.endswith(b"\n"):
                    break
                raise ValueError(f"{path}, line {number} can't be read: {error!r:.160}") from None
            result.size += len(line)
    return result


def header_in(line: dict[str, Any]) -> dict[str, Any]:
    if line["callcheck_eval"] != FORMAT:
        raise ValueError(f"it is at format {line['callcheck_eval']}, and this reads {FORMAT}")
    if type(line["trials"]) is not int or line["trials"] < 1 or not isinstance(line["code"], dict):
        raise ValueError("the header is damaged")
    return {name: line[name] for name in HEADER} | {"scoring": line.get("scoring")}


def differences(old: dict[str, Any], new: dict[str, Any], *names: str) -> str:
    """What has changed between two headers, in words."""

    def change(name: str) -> str:
        if name == "code":  # A file that only one side imported shows as a change to its importer.
            files = [file for file, was in old[name].items() if new[name].get(file, was) != was]
            return f"the code has changed ({', '.join(sorted(files))})" if files else ""
        if old[name] == new[name]:
            return ""
        if name == "cases":
            return "the cases have changed"
        if name == "scoring":
            return "the scorer has been edited" if old[name] and new[name] else ""
        return f"{name} was {old[name]!r}, and is now {new[name]!r}"

    return "; ".join(filter(None, map(change, names)))


def to_carry_on(
    path: Path, header: dict[str, Any], ids: list[str], resume: bool
) -> Scoresheet | None:
    """What `path` holds, if the eval is to go on from there. None, if it is to start again.

    A prompt may live in a file, a database or a service, so nothing can show that a saved trial
    still holds. None counts, unless a person asks for an unfinished eval to be finished.
    """
    result = read_result(path)
    if not result.outcomes:
        return None
    if not differences(result.header, header, "cases") and result.has_all(ids):
        return None
    if changes := differences(result.header, header, *HEADER):
        raise ValueError(f"{path} is from another eval: {changes}. {START_AGAIN}")
    if not resume:
        raise ValueError(f"{path} is unfinished. {UNFINISHED}")
    return result


def set_aside(path: Path) -> None:
    check_is_result(path)
    names = (path.with_stem(f"{path.stem}.backup-{number}") for number in count(1))
    backup = path.rename(next(name for name in names if not name.exists()))
    print(f"The earlier result is now {backup}", file=sys.stderr)


@contextmanager
def saving(
    path: Path, header: dict[str, Any], ids: list[str], *, fresh: bool, resume: bool
) -> Iterator[tuple[Scoresheet, Callable[[Record], None]]]:
    """Give the trials that needn't be run again, and a function that writes one to `path`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with locked(path):
        result = to_carry_on(path, header, ids, resume) if path.exists() and not fresh else None
        if path.exists() and not result:
            set_aside(path)
        result = result or Scoresheet()
        with path.open("a+b") as file:

            def write(record: Record) -> None:
                line = json.dumps(record, ensure_ascii=False) + "\n"
                file.write(line.encode("utf-8", "backslashreplace"))  # for half an emoji
                file.flush()

            file.truncate(result.size)
            file.seek(max(result.size - 1, 0))
            if not result.header:
                started = datetime.now(UTC).isoformat(timespec="seconds")
                write({"callcheck_eval": FORMAT, **header, "started": started})
                result.header = header
            elif file.read(1) != b"\n":
                file.write(b"\n")
            yield result, write


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """SQLite has the standard library's only lock that works everywhere, and that a kill frees."""
    lock = path.resolve().with_name(f".{path.resolve().name}.lock")
    lock.touch()
    with closing(sqlite3.connect(lock, timeout=0)) as database:
        try:
            database.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        except sqlite3.Error as error:
            raise ValueError(f"is another eval writing to {path}? Its {error}") from None
        yield
