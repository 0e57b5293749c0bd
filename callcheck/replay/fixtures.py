"""A pytest plugin for your own project: record a conversation once, and replay it ever after."""

import warnings
from collections.abc import Generator, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import httpx2
import pytest
from openai import AsyncOpenAI, OpenAI

from callcheck import CallcheckError
from callcheck.replay.differences import ANY_MODEL, Ignored, Parts
from callcheck.replay.history import finished_response, objects, plain_text
from callcheck.replay.live import Live, LiveError, LiveTransport, save_whole
from callcheck.replay.matching import Replay, ReplayMismatch
from callcheck.replay.recording import Exchange, Recording, events, load
from callcheck.replay.strict import StrictReplay
from callcheck.words import say

FLAG = "--record-again"


class StaleRecording(UserWarning):
    """A recording that isn't strict passed, though the requests are no longer the recorded ones."""


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption(FLAG, action="store_true", help=say("live.flag_help"))


@dataclass
class Tape:
    """One recording that a test has opened, to replay it or to make it."""

    path: Path
    transport: Replay | LiveTransport
    ignore: Parts
    keep_errors: bool

    def check(self, passed: bool) -> None:
        """Raise what is wrong. If the test failed, only what may be the cause of that."""
        transport = self.transport
        if isinstance(transport, LiveTransport):
            if fault := transport.fault(self.keep_errors):
                raise LiveError(say("live.not_saved", path=self.path, fault=fault))
        elif passed or transport.mismatches:
            transport.finish()
            if not isinstance(transport, StrictReplay):
                self.warn_if_stale(transport)

    def warn_if_stale(self, replay: Replay) -> None:
        strict = StrictReplay(
            Recording(replay.origin, replay.exchanges, name=replay.name), self.ignore
        )
        try:
            for exchange in replay.traffic:
                strict.handle_request(
                    httpx2.Request("POST", exchange["path"], json=exchange["request"])
                )
            strict.finish()
        except ReplayMismatch as mismatch:
            warnings.warn(say("live.stale", why=mismatch), StaleRecording, stacklevel=1)


class Recorded:
    """`recorded("refund")` gives a client and a model name, for recordings/refund.json.

    That file, beside the test, is replayed if it exists. If it doesn't, or with --record-again,
    the client is live, and the conversation is saved there once the test has passed.
    """

    def __init__(self, request: pytest.FixtureRequest) -> None:
        self.request = request
        self.tapes: dict[str, Tape] = {}

    def __call__(
        self,
        name: str,
        *,
        strict: bool | None = None,
        ignore: Parts = (),
        keep_errors: bool = False,
    ) -> tuple[OpenAI, str]:
        """`strict` overrules the recording's own mark. `keep_errors` records errors on purpose."""
        transport = self.open(name, strict, ignore, keep_errors)
        if isinstance(transport, Replay):
            return transport.client(), ANY_MODEL
        return transport.connect(), transport.live.model

    def async_client(
        self,
        name: str,
        *,
        strict: bool | None = None,
        ignore: Parts = (),
        keep_errors: bool = False,
    ) -> tuple[AsyncOpenAI, str]:
        """The same, for async code."""
        transport = self.open(name, strict, ignore, keep_errors)
        if isinstance(transport, Replay):
            return transport.async_client(), ANY_MODEL
        return transport.connect_async(), transport.live.model

    def open(
        self, name: str, strict: bool | None, ignore: Parts, keep_errors: bool
    ) -> Replay | LiveTransport:
        __tracebackhide__ = True
        if name in self.tapes:  # a second client carries on the same conversation
            return self.tapes[name].transport
        Ignored(ignore)  # a slip in it shows before anything is paid for
        path = self.request.path.parent / "recordings" / f"{name}.json"
        again = self.request.config.getoption(FLAG, False)
        transport: Replay | LiveTransport
        if path.exists() and not again:
            recording = replace(load(path), name=path.name)
            strict = recording.origin.get("strict") is True if strict is None else strict
            transport = StrictReplay(recording, ignore) if strict else Replay(recording)
        elif live := Live.from_environment():
            transport = LiveTransport(live)
        else:
            raise LiveError(
                say("live.again_needs_live" if again else "live.record_first", path=path)
            )
        self.tapes[name] = Tape(path, transport, ignore, keep_errors)
        return transport

    def finish(self, passed: bool) -> None:
        __tracebackhide__ = True
        for tape in self.tapes.values():
            tape.check(passed)
        for tape in self.tapes.values():
            if passed and isinstance(tape.transport, LiveTransport) and tape.transport.traffic:
                origin = {"note": self.request.node.name, "strict": True}
                save_whole(tape.transport, tape.path, tape.keep_errors, **origin)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """Code under test may swallow an error, so the test's outcome is settled here."""
        report = yield
        if report.when != "call" or report.skipped:
            return report
        try:
            self.finish(report.passed)
        except (CallcheckError, StaleRecording, OSError) as error:
            # Without a traceback, since pytest would print pages of the SDK's own source.
            cause = pytest.ExceptionInfo.from_exception(error).getrepr(style="no", chain=False)
            if call.excinfo and not call.excinfo.errisinstance(CallcheckError):
                own = call.excinfo.traceback.cut(path=self.request.path)
                failure = call.excinfo.getrepr(style="short", tbfilter=lambda _: own, chain=False)
                cause.addsection(say("live.own_failure"), str(failure))
            report.outcome, report.longrepr = "failed", cause
        else:
            for tape in self.tapes.values() if report.failed else ():
                if isinstance(tape.transport, LiveTransport) and tape.transport.traffic:
                    title = say("live.test_failed", file=tape.path.name)
                    report.sections.append((title, show_replies(tape.transport)))
        return report


def show_replies(transport: LiveTransport) -> str:
    replies = enumerate(map(gist, transport.traffic), 1)
    return "\n".join(f"{number}. {reply!r:.1000}" for number, reply in replies)


def gist(exchange: Exchange) -> object:
    """What the model said. Of a Chat stream: its text, and then each piece of a call."""
    if "sse" in exchange and not finished_response(exchange)["output"]:
        choices = (c for chunk in events(exchange["sse"]) for c in objects(chunk.get("choices")))
        deltas = objects([choice.get("delta") for choice in choices])
        calls = [
            call.get("function") for each in deltas for call in objects(each.get("tool_calls"))
        ]
        return ["".join(plain_text(delta.get("content")) for delta in deltas), *calls]
    body = finished_response(exchange) if "sse" in exchange else exchange.get("response")
    return body.get("choices", body.get("output")) if isinstance(body, dict) else body


@pytest.fixture
def recorded(request: pytest.FixtureRequest) -> Iterator[Recorded]:
    """`recorded("refund")` gives a client and a model name, for recordings/refund.json."""
    # Its hook is registered here, so that it also works when a conftest.py imports this fixture.
    request.config.pluginmanager.register(plugin := Recorded(request))
    yield plugin
    request.config.pluginmanager.unregister(plugin)
