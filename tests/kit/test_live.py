"""The live switch, the recorder and the `recorded` fixture, against a server on loopback."""

import os
import re
import subprocess
import sys

import openai
import pytest

from callcheck import ROOT, CallcheckError, replay
from callcheck.notebook import conversation, open_lesson
from callcheck.replay import Live, LiveError, chat_reply, http_error, stream
from tests.kit.loopback import serving
from tools.capture import Studio

KEY = "sk-not-a-real-key-0123456789"
HELLO = [{"role": "user", "content": "Hello"}]


def said(client):
    return client.chat.completions.create(model="m", messages=HELLO).choices[0].message.content


def streamed(client):
    chunks = client.chat.completions.create(model="m", messages=HELLO, stream=True)
    return [chunk.choices[0].delta.content for chunk in chunks]


@pytest.fixture
def settings(monkeypatch):
    def use(**values):
        defaults = {"LIVE": "1", "BASE_URL": "http://127.0.0.1:1/v1", "MODEL": "m", "API_KEY": KEY}
        for name, value in (defaults | {"MAX_REQUESTS": ""} | values).items():
            monkeypatch.setenv(f"CALLCHECK_{name}", value)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-provider")
        return Live.from_environment()

    return use


def test_only_the_switch_takes_a_notebook_live(settings, capsys):
    with serving(chat_reply("Fresh.")) as (url, seen):
        settings(LIVE="", BASE_URL=url)
        assert "marked" in said(open_lesson("l01").client("done_in_words"))
        assert (seen, capsys.readouterr().out) == ([], "")

        settings(BASE_URL=url)
        lesson = open_lesson("l01")
        assert f"Live: m at {url}" in capsys.readouterr().out
        assert said(client := lesson.client("done_in_words")) == "Fresh."
        assert conversation(client).text.startswith("live")
        assert "marked" in said(lesson.replay("done_in_words"))
        assert [request["key"] for request in seen] == [f"Bearer {KEY}"]


@pytest.mark.parametrize(
    ("values", "words"),
    [
        ({"LIVE": "yes"}, "CALLCHECK_LIVE must be 1"),
        ({"BASE_URL": ""}, "CALLCHECK_BASE_URL"),
        ({"BASE_URL": "localhost:11434"}, "CALLCHECK_BASE_URL"),
        ({"BASE_URL": "http://me:secret@127.0.0.1/v1"}, "no password"),
        ({"MODEL": ""}, "CALLCHECK_MODEL"),
        ({"BASE_URL": "https://provider.invalid/v1", "API_KEY": ""}, "CALLCHECK_API_KEY"),
        ({"API_KEY": "sk-a…"}, "Copy the key again"),
        ({"MAX_REQUESTS": "many"}, "CALLCHECK_MAX_REQUESTS"),
    ],
)
def test_a_bad_setting_is_named_before_any_client_exists(settings, values, words):
    with pytest.raises(LiveError, match=words):
        settings(**values)


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (http_error(401, f"Incorrect API key provided: {KEY}"), "CALLCHECK_API_KEY"),
        (http_error(404, "model 'm' not found"), "CALLCHECK_MODEL"),
        (http_error(400, "Model Not Exist"), "CALLCHECK_MODEL"),
        ({"status": 404, "response": "404 page not found"}, "CALLCHECK_BASE_URL"),
        ({"response": "<html>Welcome</html>"}, "CALLCHECK_BASE_URL"),
    ],
)
def test_a_servers_complaint_names_the_setting(settings, reply, words):
    with serving(reply) as (url, seen), pytest.raises(LiveError, match=words) as caught:
        said(settings(BASE_URL=url).client())
    assert len(seen) == 1
    assert KEY not in str(caught.value)


def test_a_server_that_is_off(settings):
    with serving() as (url, _):
        client = settings(BASE_URL=url).client()
    with pytest.raises(LiveError, match=r"Nothing answers.*CALLCHECK_BASE_URL"):
        said(client)


def test_a_bad_request_is_still_the_sdks_own_error(settings):
    with serving(http_error(400, "Bad history.")) as (url, _):
        client = settings(BASE_URL=url).client()
        with pytest.raises(openai.BadRequestError, match="Bad history"):
            said(client)
    assert len(replay.traffic(client)) == 1


def test_the_cap_stops_a_loop_across_clients(settings):
    with serving(chat_reply("Again.")) as (url, seen):
        live = settings(BASE_URL=url, MAX_REQUESTS="3")
        with pytest.raises(LiveError, match="after 3 live requests"):
            for _ in range(10):
                said(live.client())
    assert len(seen) == 3


def test_a_conversation_replays_with_the_server_off_and_holds_no_key(settings, tmp_path):
    chunks = stream([{"choices": [{"delta": {"content": text}}]} for text in "你好"])
    with serving(http_error(429, f"Slow down, {KEY}"), chat_reply("Hi."), chunks) as (url, _):
        client = settings(BASE_URL=url.replace("/v1", "/openai/v1")).client()
        assert (said(client), streamed(client)) == ("Hi.", ["你", "好"])
    path = replay.save(client, tmp_path / "r.json")
    assert not re.search(f"{KEY}|Bearer", path.read_text("utf-8"))
    again = replay.client(path)
    assert (said(again), streamed(again)) == ("Hi.", ["你", "好"])


def test_saving_keeps_the_file_that_was_there(tmp_path):
    client = replay.scripted(chat_reply("Hi."))
    (path := tmp_path / "r.json").write_text("precious")
    with pytest.raises(CallcheckError, match="nothing to save"):
        replay.save(client, path)
    said(client)
    replay.save(client, path)
    assert [backup.read_text() for backup in tmp_path.glob("r.backup-*")] == ["precious"]


def test_no_recording_of_ours_holds_a_key_or_a_header():
    paths = list(ROOT.glob("recordings/**/*.json"))
    secret = re.compile(r"\bsk-[\w-]{12}|bearer |authorization|api[-_]key", re.IGNORECASE)
    assert paths
    assert [path.name for path in paths if secret.search(path.read_text("utf-8"))] == []


def test_the_documented_fixture_records_once_and_then_replays(settings, tmp_path):
    blocks = re.findall(r"```\w+\n(.*?)```", (ROOT / "docs/live.md").read_text("utf-8"), re.DOTALL)
    ini = blocks[-2].replace("../callcheck", f'"{ROOT.as_posix()}"')
    (tmp_path / "pytest.ini").write_text(ini, "utf-8")
    (tmp_path / "test_mine.py").write_text(blocks[-1], "utf-8")

    def run():
        env = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", "pytest", "-q"]
        return subprocess.run(command, cwd=tmp_path, env=env, capture_output=True).stdout

    settings(LIVE="")
    assert b"once with CALLCHECK_LIVE=1" in run()
    with serving(chat_reply("Hello.")) as (url, seen):
        settings(BASE_URL=url)
        assert b"1 passed" in run()
    assert b"1 passed" in run()
    assert len(seen) == 1


def test_a_picked_capture_says_how_many_runs_it_took(tmp_path):
    with serving(chat_reply("No."), chat_reply("No."), chat_reply("Yes.")) as (url, seen):
        studio = Studio(tmp_path, url, "m")
        for _ in range(2):  # the second finds the file, and asks nothing
            studio.capture("r", lambda client, _: said(client), until="Yes.".__eq__, note="A yes.")
    assert replay.load(tmp_path / "r.json").origin["picked_from"] == len(seen) == 3
    assert said(replay.client(tmp_path / "r.json")) == "Yes."
