"""Time the first report of a fresh clone of HEAD, against that of an earlier commit.

    python -m tools.first_run [COMMIT] [--rounds N]

Run it on an idle machine. It exits 1 if HEAD takes over 0.3 of the time. docs/install.md has the
method.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from callcheck import ROOT
from tools.command import parser_for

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
        start = time.perf_counter()
        result = subprocess.run([BARE, "verify.py"], cwd=course, env=env, capture_output=True)
        if result.returncode not in (0, 1) or b"l01" not in result.stdout:
            sys.exit(f"{commit} gave no report:\n{result.stderr.decode(errors='replace')}")
        return time.perf_counter() - start

    first = report()
    if not (course / ".venv").is_dir():
        sys.exit(f"{BARE} has the course's packages, so nothing was installed.")
    sizes = megabytes(course / ".venv"), megabytes(caches)
    return first, report(), *sizes


def main() -> int:
    parser = parser_for(__doc__)
    parser.add_argument("commit", nargs="?", default=RELEASE)
    parser.add_argument("--rounds", type=int, choices=range(1, 10), default=3)
    args = parser.parse_args()
    names = ("HEAD", args.commit)
    found = subprocess.run(["git", "rev-parse", *names], cwd=ROOT, capture_output=True, text=True)
    if found.returncode:
        parser.error(f"this clone has no commit {args.commit}")
    runs: list[list[tuple[float, ...]]] = [[], []]
    for _ in range(args.rounds):
        for commit, rows in zip(found.stdout.split(), runs, strict=True):
            with tempfile.TemporaryDirectory() as folder:
                rows.append(first_run(commit, Path(folder)))
    medians = [[median(column) for column in zip(*rows, strict=True)] for rows in runs]
    print("| Commit | First report | The next | `.venv` | Caches |\n|---|---|---|---|---|")
    for name, figures in zip(names, medians, strict=True):
        print("| {} | {:.1f} s | {:.1f} s | {:.0f} MB | {:.0f} MB |".format(name, *figures))
    ratio = medians[0][0] / medians[1][0]
    print(f"\nHEAD takes {ratio:.2f} of the time. The limit is {LIMIT}.")
    return int(ratio > LIMIT)


if __name__ == "__main__":
    sys.exit(main())
