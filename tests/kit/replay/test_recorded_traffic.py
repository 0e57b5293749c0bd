"""Every recording replays through the SDK: ours, and any in the folder CALLCHECK_RECORDINGS."""

import os
from pathlib import Path

import httpx2
import openai
import pytest

from callcheck import ROOT
from callcheck.replay import Replay, load
from callcheck.replay.strict import StrictReplay

FOLDERS = sorted(path.parent for path in ROOT.glob("recordings/*/capture.py"))
FOLDERS += [Path(name) for name in [os.environ.get("CALLCHECK_RECORDINGS")] if name]


@pytest.mark.parametrize("folder", FOLDERS, ids=lambda folder: folder.name)
@pytest.mark.parametrize("kind", [Replay, StrictReplay])
def test_each_exchange_gets_its_own_recorded_reply(folder, kind):
    paths = sorted(folder.rglob("*.json"))
    assert paths
    for path in paths:
        recording = load(path)
        replay = kind(recording)
        client = replay.client().with_options(max_retries=0)
        for exchange in recording.exchanges:
            api = exchange["path"].removeprefix("/v1")
            try:
                response = client.post(api, body=exchange["request"], cast_to=httpx2.Response)
            except openai.APIStatusError as error:
                response = error.response
            assert response.status_code == exchange["status"], f"{path.name}: {response.text}"
            if exchange["status"] == 200:
                text = exchange.get("sse", exchange.get("response"))
                assert (response.text if isinstance(text, str) else response.json()) == text, path
        assert replay.drift == replay.reworded == [], path
        replay.finish()
