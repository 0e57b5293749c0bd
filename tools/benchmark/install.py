"""Time the first report of a fresh clone of HEAD, against that of an earlier commit.

Each round runs verify.py twice in a new clone of each, on a bare Python, with empty caches and no
uv on PATH. It exits 1 if HEAD's first report takes over 0.3 of the time.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from argparse import ArgumentParser, Namespace
from pathlib import Path

from callcheck import ROOT
from tools.benchmark.figures import at_least, medians, print_heading, print_row, stopwatch

RELEASE, LIMIT = "c1c6f3b", 0.3
# Not a virtual environment's, which may have the packages already.
BARE = Path(sys.base_prefix, "python.exe" if sys.platform == "win32" else "bin/python3")


def megabytes(folder: Path) -> float:
    files = (path.lstat() for path in folder.rglob("*") if path.is_file())
    return sum({file.st_ino: file.st_size for file in files}.values()) / 1e6


def first_run(commit: str, folder: Path) -> tuple[float, ...]:
    """The seconds to the first report and to the next, and the MB left in .venv and in caches."""
    course, caches = folder / "[CS 101] 课程", folder / "caches"
    subprocess.run(["git", "clone", "-q", "--no-checkout", ROOT, course], check=True)
    subprocess.run(["git", "checkout", "-q", "--detach", commit], cwd=course, check=True)
    env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")}
    env["PIP_CACHE_DIR"] = str(caches)
    # Most learners have no uv, so getting it is part of the time.
    env["PATH"] = os.pathsep.join(p for p in os.get_exec_path() if not shutil.which("uv", path=p))

    def report() -> float:
        elapsed = stopwatch()
        result = subprocess.run([BARE, "verify.py"], cwd=course, env=env, capture_output=True)
        if result.returncode not in (0, 1) or b"l01" not in result.stdout:
            sys.exit(f"{commit} gave no report:\n{result.stderr.decode(errors='replace')}")
        return elapsed()

    first = report()
    if not (course / ".venv").is_dir():
        sys.exit(f"{BARE} has the course's packages, so nothing was installed.")
    sizes = megabytes(course / ".venv"), megabytes(caches)
    return first, report(), *sizes


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("commit", nargs="?", default=RELEASE)
    parser.add_argument("--rounds", type=at_least(1), default=3)


def run(args: Namespace) -> str | None:
    names = ("HEAD", args.commit)
    found = subprocess.run(["git", "rev-parse", *names], cwd=ROOT, capture_output=True, text=True)
    if found.returncode:
        return f"This clone has no commit {args.commit}."
    rounds: list[list[tuple[float, ...]]] = [[], []]
    for _ in range(args.rounds):
        for commit, rows in zip(found.stdout.split(), rounds, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                rows.append(first_run(commit, Path(folder)))
    ours, earlier = map(medians, rounds)
    print_heading("Commit", "First report", "The next", "`.venv`", "Caches")
    for name, (first, second, venv, caches) in zip(names, (ours, earlier), strict=True):
        print_row(name, f"{first:.1f} s", f"{second:.1f} s", f"{venv:.0f} MB", f"{caches:.0f} MB")
    ratio = ours[0] / earlier[0]
    print(f"\nHEAD takes {ratio:.2f} of the time.")
    return f"The limit is {LIMIT}." if ratio > LIMIT else None
