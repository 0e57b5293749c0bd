"""The child process. It imports what is slow, then takes checks from standard input.

Each check gets a process that has run no other: a fork of this one or, without fork, this one,
once. It answers with that process's id, and with an empty line when the process has ended.
"""

import gc
import json
import os
import sys
from importlib import import_module
from pathlib import Path
from typing import Any, NoReturn

from callcheck.course.syllabus import by_id
from callcheck.grading.guards import Guards, hard_exit
from callcheck.grading.judge import Check, Judge, warm_up
from callcheck.grading.outcome import Event
from callcheck.words import speak


def prepare(job: dict[str, Any]) -> Check:
    """Done before the clock starts: on a slow machine, an import could pass for an endless loop."""
    speak(job["language"])
    lesson = by_id(job["lesson"])
    assert lesson
    for package in lesson.packages:
        import_module(package)
    if "openai" in lesson.packages:
        warm_up()
    gc.freeze()  # so that the check doesn't search, and copy, all that is loaded by now
    private = [Path(name) for name in job["private"]]
    source = Path(job["source"])
    return Check(lesson, source, job["seed"], job["first_failure"], private, job["clauses"])


def run(check: Check, scratch: Path) -> NoReturn:
    """Each event is written down at once, so a crash loses nothing that came before it."""
    gc.enable()
    sys.dont_write_bytecode = bool(check.private)  # Nothing is left in a teacher's own folder.
    if sys.platform != "win32" and os.getpgrp() != os.getpid():
        os.setsid()  # a group of its own, so that whatever it starts can be ended with it
    nothing = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nothing, stream)
    os.chdir(scratch)
    log, stack = ((scratch / name).open("w", encoding="utf-8") for name in ("events", "stack"))
    solution = check.lesson.solution
    guards = Guards(stack, check.lesson.limits, None if check.source == solution else solution)

    def tell(event: Event) -> None:
        print(json.dumps(event), file=log, flush=True)
        if "started" in event:
            guards.start_test()

    try:
        Judge(check, tell, guards.left_behind).run(scratch)
    finally:
        hard_exit(0)


def main() -> None:
    gc.disable()  # imports make next to no garbage
    if "--warm" in sys.argv:
        warm_up()
    answers = os.fdopen(os.dup(1), "w")
    for line in sys.stdin:
        check = prepare(job := json.loads(line))
        if sys.platform == "linux" and "--fork" in sys.argv:
            if (pid := os.fork()) == 0:
                answers.close()
                run(check, Path(job["scratch"]))
            print(pid, file=answers, flush=True)
            os.waitpid(pid, 0)
            print(file=answers, flush=True)
        else:
            print(os.getpid(), file=answers, flush=True)
            run(check, Path(job["scratch"]))


if __name__ == "__main__":
    main()
