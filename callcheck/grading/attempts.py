"""How a lesson's test calls the learner's code, so that a failure can teach.

attempt(code.mark_done, tasks, "t2").returns(expected)
attempt(code.mark_done, tasks, "t9").raises(ValueError, "t9")
"""

import io
import traceback
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, ClassVar, NoReturn

from callcheck.clock import Stuck
from callcheck.grading.imports import ForbiddenImport
from callcheck.grading.loader import LOADED_FILES, quote_line
from callcheck.grading.printed import Printed
from callcheck.grading.short_text import (
    first_difference,
    show,
    show_difference,
    show_error,
    show_replies,
)
from callcheck.grading.verdict import Failure
from callcheck.words import say

CLIENTS = ("OpenAI", "AsyncOpenAI")  # by name, since the SDK is slow to import
RESULT: Any = object()  # stands for "whatever the call returned"


class Failed(AssertionError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(failure.message)
        self.failure = failure


class AskedForInput(BaseException):
    """Not an `Exception`, so that a retry loop around `input()` doesn't swallow it."""


class NoInput(io.StringIO):
    def read(self, *_: Any, **__: Any) -> NoReturn:
        raise AskedForInput

    readline = read


class Attempt:
    """One call of the learner's code, and what came of it."""

    words: ClassVar[dict[str, str]] = {}  # the lesson's [expected] table
    latest: ClassVar["Attempt | None"] = None

    def __init__(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
        Attempt.latest = self
        # Written down first, since the call may change its arguments.
        shown = [*map(show, args), *(f"{name}={show(value)}" for name, value in kwargs.items())]
        self.call = f"{getattr(function, '__name__', 'function')}({', '.join(shown)})"
        held = [getattr(each, "client", each) for each in (*args, *kwargs.values())]  # an agent's
        self.clients = [a for a in held if type(a).__name__ in CLIENTS]
        self.result: Any = None
        self.error: BaseException | None = None
        self.printed = Printed(self.call)
        try:
            with redirect_stdout(self.printed), redirect_stderr(self.printed):
                self.result = function(*args, **kwargs)
        except MemoryError:
            raise
        except BaseException as error:
            self.error = error

    @property
    def value(self) -> Any:
        """What the call returned. If it raised, the test fails."""
        if self.error:
            self.fail(say("grading.no_exception"))
        return self.result

    def returns(self, expected: Any) -> None:
        """The result equals `expected`, types included."""
        if self.error:
            self.fail(show(expected))
        self.compare(self.result, expected, show(expected))

    def raises(self, kind: type[BaseException], *mentions: object) -> Any:
        """The call raised `kind`, and its message holds each of `mentions`, in any case."""
        if not isinstance(self.error, kind) or isinstance(self.error, NotImplementedError):
            self.fail(say("grading.an_error", kind=kind.__name__))
        for mention in map(str, mentions):
            if mention.lower() not in str(self.error).lower():
                self.fail(say("grading.a_mention", kind=kind.__name__, mention=mention))
        return self.error

    def expect(self, holds: object, key: str, /, got: Any = RESULT, **values: Any) -> None:
        """Fail unless `holds`. `key` picks a phrase from [expected]; `values` fill its blanks."""
        phrase = self.phrase(key, values)
        if not holds or isinstance(self.error, NotImplementedError):
            self.fail(phrase, got)

    def expect_equal(self, got: Any, expected: Any, key: str, /, **values: Any) -> None:
        """Fail unless `got` equals `expected`, types included. The phrase says what they are."""
        phrase = self.phrase(key, values)
        if isinstance(self.error, NotImplementedError):
            self.fail(phrase)
        self.compare(got, expected, phrase)

    def phrase(self, key: str, values: dict[str, Any]) -> str:
        return self.words[key].format(**{name: show(value) for name, value in values.items()})

    def compare(self, got: Any, expected: Any, phrase: str) -> None:
        if found := first_difference(got, expected):
            whole = phrase if phrase == show(expected) else f"{phrase}: {show(expected)}"
            self.fail(whole, got, show_difference(*found))

    def fail(self, expected: str, got: Any = RESULT, difference: str = "") -> NoReturn:
        if self.error and (unusual := explain(self.error)):
            problem, unwritten = unusual
            call = "" if unwritten else self.call
            line = line_of(self.error)
            raise Failed(Failure(problem=problem, unwritten=unwritten, call=call, line=line))
        line = ""  # After a wrong value, the line that ran last is seldom the one at fault.
        if got is not RESULT:
            came = show(got)
        elif self.error:
            came, line = say("grading.raised", error=show_error(self.error)), line_of(self.error)
        else:
            came = show(self.result)
        failure = Failure(
            call=self.call,
            replies="\n".join(map(show_replies, self.clients)),
            expected=expected,
            got=came,
            difference=difference,
            line=line,
            printed=self.printed.shown,
        )
        raise Failed(failure)


attempt = Attempt


def own_frames(error: BaseException) -> list[tuple[FrameType, int]]:
    frames = traceback.walk_tb(error.__traceback__)
    return [(frame, number) for frame, number in frames if frame.f_code.co_filename in LOADED_FILES]


def line_of(error: BaseException) -> str:
    """The learner's last line before an error."""
    frames = own_frames(error)
    return quote_line(frames[-1][0].f_code.co_filename, frames[-1][1]) if frames else ""


def explain(error: BaseException) -> tuple[str, bool] | None:
    """For an error that needs a sentence: that sentence, and whether it marks a blank."""
    if isinstance(error, NotImplementedError) and (frames := own_frames(error)):
        return say("grading.unwritten", name=frames[-1][0].f_code.co_name), True
    if isinstance(error, ForbiddenImport):
        in_tests = any(Path(x.f_code.co_filename).match("test_*") for x, _ in own_frames(error))
        return say("review.import" if in_tests else "grading.import", name=error), False
    kinds = {
        AskedForInput: "input",
        SystemExit: "exit",
        RecursionError: "recursion",
        Stuck: "stuck",
    }
    key = next((key for kind, key in kinds.items() if isinstance(error, kind)), None)
    return (say(f"grading.{key}"), False) if key else None
