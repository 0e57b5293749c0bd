"""A board in a process of its own, started as a teacher starts it."""

import csv
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from callcheck import ROOT
from callcheck.course import lessons
from callcheck.progress import claim_code


@dataclass
class Server:
    process: subprocess.Popen[bytes]
    address: str
    log: Path


@contextmanager
def running(
    folder: Path, *arguments: str | Path, database: str = "", root: Path = ROOT
) -> Iterator[Server]:
    """On a free port of loopback. It ends by a kill, with no chance to tidy up."""
    log = folder.with_name(f"board-{os.urandom(4).hex()}.log")
    command = [sys.executable, root / "verify.py", "--board", folder, "--port", "0", *arguments]
    variables = os.environ | {"CALLCHECK_DATABASE_URL": database, "PYTHONUTF8": "1"}
    with log.open("wb") as output:
        process = subprocess.Popen(command, env=variables, stdout=output, stderr=output)
    try:
        deadline = time.monotonic() + 300
        while not (found := re.search(rb"http://127\.0\.0\.1:\d+(?=\s)", log.read_bytes())):
            if process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(log.read_text("utf-8"))
            time.sleep(0.05)
        yield Server(process, found[0].decode(), log)
    finally:
        process.kill()
        process.wait()


def write_roster(path: Path, size: int) -> Path:
    rows = (f"{number:05},Learner {number}\n" for number in range(1, size + 1))
    path.write_text("id,name\n" + "".join(rows), "utf-8")
    return path


def invitations(folder: Path) -> list[dict[str, str]]:
    with (folder / "invitations.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


IDS = [lesson.id for lesson in lessons()]


def every_claim(name: str) -> list[dict[str, str]]:
    return [
        {"course": "callcheck", "checkpoint": id, "code": code}
        for id in IDS
        for code in (claim_code(name, id, "tests"), claim_code(name, id, "reflection"))
    ]
