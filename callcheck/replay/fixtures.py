"""A pytest plugin for your own project: record a conversation once, and replay it ever after."""

from collections.abc import Callable, Iterator
from pathlib import Path

import pytest
from openai import OpenAI

from callcheck.replay import matching
from callcheck.replay.live import Live, LiveError, save
from callcheck.replay.transport import traffic
from callcheck.words import say


@pytest.fixture
def recorded(request: pytest.FixtureRequest) -> Iterator[Callable[[str], tuple[OpenAI, str]]]:
    """`recorded("refund")` gives a client and a model name, for recordings/refund.json.

    That file, beside the test, is replayed if it exists. If it doesn't and the live switch is on,
    the client is live, and the conversation is saved there.
    """
    fresh: dict[Path, OpenAI] = {}

    def open_recording(name: str) -> tuple[OpenAI, str]:
        path = request.path.parent / "recordings" / f"{name}.json"
        if path.exists():
            return matching.client(path), "recorded"
        if not (live := Live.from_environment()):
            raise LiveError(say("live.record_first", path=path))
        fresh[path] = live.client()
        return fresh[path], live.model

    yield open_recording
    for path, client in fresh.items():
        if any(exchange["status"] == 200 for exchange in traffic(client)):
            save(client, path, note=request.node.name)
