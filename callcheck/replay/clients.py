"""Real SDK clients that are answered from a recording."""

from pathlib import Path

from openai import AsyncOpenAI, OpenAI

from callcheck import CallcheckError
from callcheck.replay.differences import Parts
from callcheck.replay.matching import Replay
from callcheck.replay.recording import load
from callcheck.replay.strict import StrictReplay
from callcheck.replay.transport import transport_of
from callcheck.words import say


def client(recording: str | Path, *, strict: bool = False, ignore: Parts = ()) -> OpenAI:
    """A client for a recording: a name under recordings/, or a path.

    If `strict`, a request must be as recorded, but for the fields and patterns in `ignore`.
    """
    return replay_of(recording, strict, ignore).client()


def async_client(recording: str | Path, *, strict: bool = False, ignore: Parts = ()) -> AsyncOpenAI:
    """Like `client`, for async code."""
    return replay_of(recording, strict, ignore).async_client()


def replay_of(recording: str | Path, strict: bool, ignore: Parts) -> Replay:
    if ignore and not strict:
        raise CallcheckError(say("replay.ignore_needs_strict"))
    return StrictReplay(load(recording), ignore) if strict else Replay(load(recording))


def finish(client: OpenAI | AsyncOpenAI) -> None:
    """Raise any mismatch that was swallowed and, if strict, one for a request never made."""
    if not isinstance(replay := transport_of(client), Replay):
        raise CallcheckError(say("replay.not_a_replay"))
    replay.finish()
