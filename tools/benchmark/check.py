"""Time the grader against plain pytest, on a solved copy of the course.

    python -m tools.benchmark check              (lesson 8, through each interface)
    python -m tools.benchmark check --lessons    (every lesson, or those named after the flag)
    python -m tools.benchmark check --commands   (each of a learner's commands, after an edit)

Each figure is the median of the runs. The first form exits 1 if an aim is missed.
"""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser, Namespace
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from statistics import median

import psutil

from callcheck.course import Lesson, find, lessons
from callcheck.grading.loader import short_path
from tools.benchmark.figures import at_least, print_heading, print_row, stopwatch
from tools.command import lesson_named
from tools.copies import fresh_copy

LESSON = find("l08")
MEMORY_LIMIT_MB = 150
# The tests need neither plugin, and loading them would make the baseline several times slower.
PLAIN_PYTEST = ("-m", "pytest", "-q", "-p", "no:nbval", "-p", "no:hypothesispytest")
# A notebook's kernel, without the browser. It runs each step's cell with a new comment in it, and
# prints the seconds until that step's verdict is shown.
KERNEL = """
import statistics, sys, time
from callcheck.cells import Cell, stub_of
from callcheck.notebook import exercise_panel, open_lesson

lesson, shown = open_lesson(sys.argv[1]), []
exercise_panel.display = lambda panel: shown.append((time.perf_counter(), panel.static.text))
for step in lesson.lesson.steps:
    stub, seconds = stub_of(lesson.lesson, step), []
    for run in range(int(sys.argv[2]) + 1):
        text = Cell(lesson.lesson, step, stub, lesson.progress).from_the_file()
        lesson.exercises.run(step.name, text, {})  # as when the page opens
        started = time.perf_counter()
        lesson.exercises.run(step.name, f"{text}\\n    # {run}", {})
        assert "holds" in shown[-1][1], shown[-1][1]
        seconds.append(shown[-1][0] - started)
    print(statistics.median(seconds[1:]))
"""
COMMANDS = (
    *("--hint l08", "--brief l08", "l08 --json", "--reveal l08", "l08 --run 1"),
    *("--name Ada", "--export work.zip", "--help"),
)


class Bench:
    def __init__(self, root: Path, runs: int, lesson: Lesson = LESSON) -> None:
        self.root, self.runs, self.lesson = root, runs, lesson
        self.starter = root / "starter" / lesson.starter.name

    def python(self, *arguments: str) -> bytes:
        return subprocess.check_output([sys.executable, *arguments], cwd=self.root)

    def baseline(self) -> float:
        tests = [short_path(path) for path in self.lesson.tests]
        return self.timed(lambda: self.python(*PLAIN_PYTEST, *tests))

    def command(self, *arguments: str) -> float:
        return self.timed(lambda: self.python("verify.py", *arguments), self.edit)

    def start(self, *arguments: str) -> "subprocess.Popen[bytes]":
        pipe = subprocess.PIPE
        return subprocess.Popen(
            [sys.executable, *arguments], cwd=self.root, stdin=pipe, stdout=pipe
        )

    def edit(self) -> None:
        with self.starter.open("a", encoding="utf-8") as file:
            file.write("# an edit\n")

    def forget(self) -> None:
        shutil.rmtree(self.root / ".callcheck" / "verdicts", ignore_errors=True)

    def timed(self, act: Callable[[], object], before: Callable[[], None] = lambda: None) -> float:
        """The median of the runs, after one that isn't counted."""
        seconds = []
        for _ in range(self.runs + 1):
            before()
            elapsed = stopwatch()
            act()
            seconds.append(elapsed())
        return median(seconds[1:])

    def steps(self) -> list[float]:
        return [*map(float, self.python("-c", KERNEL, self.lesson.id, str(self.runs)).split())]

    def watch(self) -> float:
        """After a pass --watch moves on, so each run starts it afresh on a failing module."""
        passing, seconds = self.starter.read_text("utf-8"), []
        for run in range(self.runs):
            self.starter.write_text(f"{passing}1 / 0  # {run}\n", "utf-8")
            with self.start("verify.py", "--watch", LESSON.id) as process:
                assert process.stdout
                next(line for line in process.stdout if b"Watching" in line)
                elapsed = stopwatch()
                self.starter.write_text(f"{passing}# {run}\n", "utf-8")
                next(line for line in process.stdout if b"claim code" in line)
                seconds.append(elapsed())
                process.kill()
        return median(seconds)

    def memory(self) -> float:
        """The most that the command and its worker hold between them, sampled every 5 ms."""
        self.edit()
        peak = 0
        with self.start("verify.py", LESSON.id) as process:
            parent = psutil.Process(process.pid)
            while process.poll() is None:
                with suppress(psutil.Error):
                    family = [parent, *parent.children(recursive=True)]
                    peak = max(peak, sum(share_of_memory(member) for member in family))
                time.sleep(0.005)
        return peak / 1e6


def share_of_memory(process: psutil.Process) -> int:
    """A fork shares pages with its parent. Where the system can, it counts each page once."""
    memory = process.memory_full_info()
    return int(getattr(memory, "pss", memory.rss))


def interfaces(bench: Bench) -> bool:
    def report() -> bytes:
        return bench.python("verify.py")

    baseline = bench.baseline()
    rows = [
        ("A step in the notebook, the median one", 0.1, median(bench.steps())),
        (f"`verify.py {LESSON.id}` after an edit", 0.8, bench.command(LESSON.id)),
        ("Save to verdict in `--watch`", None, bench.watch()),
        ("Bare `verify.py`, nothing changed", 0.2, bench.timed(report)),
        (f"All {len(lessons())} lessons, nothing cached", None, bench.timed(report, bench.forget)),
    ]
    megabytes = bench.memory()
    print_heading("Measure", "Result", "× baseline", "Aim")
    print_row(f"Baseline: plain `pytest` on {LESSON.id}", f"{baseline:.2f} s", 1, "")
    for name, aim, seconds in rows:
        print_row(name, f"{seconds:.2f} s", f"{seconds / baseline:.2f}", aim or "")
    print_row("Memory of one check", f"{megabytes:.0f} MB", "", f"{MEMORY_LIMIT_MB} MB")
    met = (seconds / baseline <= aim for _, aim, seconds in rows if aim)
    return megabytes <= MEMORY_LIMIT_MB and all(met)


def each_lesson(root: Path, runs: int, chosen: list[Lesson]) -> None:
    print_heading("Lesson", "Plain pytest", "Terminal", "Median step", "Slowest step")
    for lesson in chosen:
        bench = Bench(root, runs, lesson)
        baseline, steps = bench.baseline(), bench.steps()
        times = (bench.command(lesson.id), median(steps), max(steps))
        shown = (f"{each:.2f} s ({each / baseline:.2f})" for each in times)
        print_row(lesson.id, f"{baseline:.2f} s", *shown)


def each_command(bench: Bench) -> None:
    bench.python("verify.py")
    print_heading("Command", "Result")
    for command in COMMANDS:
        print_row(f"`{command}`", f"{bench.command(*command.split()):.2f} s")


def add_options(parser: ArgumentParser) -> None:
    parser.add_argument("--runs", type=at_least(1), default=5)
    form = parser.add_mutually_exclusive_group()
    form.add_argument("--lessons", nargs="*", type=lesson_named, metavar="ID")
    form.add_argument("--commands", action="store_true")


def run(args: Namespace) -> str | None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or the baseline compiles its tests each time
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(fresh_copy(Path(folder), solved=True), args.runs)
        if args.lessons is not None:
            each_lesson(bench.root, args.runs, args.lessons or lessons())
        elif args.commands:
            each_command(bench)
        elif not interfaces(bench):
            return "An aim was missed."
    return None
