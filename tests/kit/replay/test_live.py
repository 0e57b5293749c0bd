"""The live switch, the recorder and the `recorded` fixture, against a server on loopback."""

import asyncio
import os
import re
import subprocess
import sys
import threading
from contextlib import suppress

import openai
import pytest

from callcheck import ROOT, CallcheckError, replay
from callcheck.notebook import conversation, open_lesson
from callcheck.replay import LiveError, chat_reply, http_error, stream
from tests.support import loopback
from tests.support.loopback import KEY, serving
from tools.capture import Studio

settings = loopback.settings
HELLO = [{"role": "user", "content": "Hello"}]


def said(client):
    return client.chat.completions.create(model="m", messages=HELLO).choices[0].message.content


def streamed(client):
    chunks = client.chat.completions.create(model="m", messages=HELLO, stream=True)
    return [chunk.choices[0].delta.content for chunk in chunks]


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
        ({"PROVIDER": "opnai"}, "CALLCHECK_PROVIDER.*openai, deepseek"),
        ({"EFFORT": "off"}, "CALLCHECK_EFFORT.*none, minimal"),
        ({"TIMEOUT": "0"}, "CALLCHECK_TIMEOUT"),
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
        ({"status": 308, "response": {}}, "CALLCHECK_BASE_URL"),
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


def said_async(client):
    reply = asyncio.run(client.chat.completions.create(model="m", messages=HELLO))
    return reply.choices[0].message.content


def test_an_async_client_has_the_same_cap_and_errors(settings):
    with serving(chat_reply("Hi."), chat_reply("Ho."), http_error(401, "No.")) as (url, _):
        client = settings(BASE_URL=url, MAX_REQUESTS="3").async_client()
        assert [said_async(client), said_async(client)] == ["Hi.", "Ho."]  # in two event loops
        for words in ("CALLCHECK_API_KEY", "after 3 live requests"):
            with pytest.raises(LiveError, match=words):
                said_async(client)


WORD = {"choices": [{"delta": {"content": "Hi"}}]}


@pytest.mark.parametrize(
    ("reply", "send", "words"),
    [
        (http_error(400, f"Too long for {KEY}"), said, r"HTTP 400.*Too long for \[key\]"),
        (http_error(429, "No credit."), said, "HTTP 429.*No credit"),
        ({"status": 500, "response": "Oops"}, said, "HTTP 500.*Oops"),
        (http_error(200, "Upstream failed"), said, "HTTP 200.*Upstream failed"),
        (chat_reply("Hal", finish="error"), said, "finish_reason"),
        (stream([WORD, {"error": {"message": "Overloaded"}}]), streamed, "Overloaded"),
        (stream([{"type": "response.failed"}], done=False), streamed, "response.failed"),
        (stream([WORD], done=False), streamed, "broke off"),
        (stream([WORD] * 3) | {"drop": True}, streamed, "RemoteProtocolError"),
        (
            stream([WORD]),
            lambda client: client.chat.completions.create(model="m", messages=HELLO, stream=True),
            "not read to the end",
        ),
    ],
)
def test_a_conversation_that_is_not_whole_is_not_saved(settings, tmp_path, reply, send, words):
    with serving(chat_reply("Hi."), reply) as (url, _):
        said(client := settings(BASE_URL=url).client())
        with suppress(Exception):
            send(client)
    with pytest.raises(LiveError, match=f"Request 2 failed.*{words}"):
        replay.save(client, tmp_path / "r.json")
    assert list(tmp_path.iterdir()) == []


def test_errors_can_be_recorded_on_purpose_but_the_cap_cannot(settings, tmp_path):
    with serving(http_error(400, "Too long.")) as (url, _):
        client = settings(BASE_URL=url, MAX_REQUESTS="1").client()
        with suppress(openai.BadRequestError):
            said(client)
    path = replay.save(client, tmp_path / "r.json", keep_errors=True)
    with pytest.raises(openai.BadRequestError, match="Too long"):
        said(replay.client(path, strict=True))
    with pytest.raises(LiveError) as caught:
        said(client)
    assert caught.value.voids_score
    with pytest.raises(LiveError, match="after 1 live requests"):
        replay.save(client, path, keep_errors=True)


def test_half_a_reply_is_left_out_when_its_retry_worked(settings, tmp_path):
    with serving(chat_reply("Lost.") | {"drop": True}, chat_reply("Hi.")) as (url, _):
        assert said(client := settings(BASE_URL=url).client()) == "Hi."
    assert said(replay.client(replay.save(client, tmp_path / "r.json"), strict=True)) == "Hi."


def test_a_slow_model_names_the_timeout(settings, tmp_path):
    given_up = threading.Event()
    with serving(lambda *_: given_up.wait(60) and chat_reply("Late.")) as (url, _):
        client = settings(BASE_URL=url, TIMEOUT="1").client()
        with pytest.raises(openai.APITimeoutError):
            said(client.with_options(max_retries=0))
        given_up.set()
    with pytest.raises(LiveError, match="raise CALLCHECK_TIMEOUT"):
        replay.save(client, tmp_path / "r.json")


@pytest.fixture
def proxy(monkeypatch):
    """Sets one proxy. With `remote`, the test's server is taken for one on another machine."""

    def use(name, address, remote=False):
        for each in [each for each in os.environ if each.lower().endswith("_proxy")]:
            monkeypatch.delenv(each)
        monkeypatch.setenv(name, address)
        if remote:
            monkeypatch.setattr("callcheck.replay.network.is_loopback", lambda host: False)

    return use


@pytest.mark.parametrize(
    ("name", "address"),
    [("HTTP_PROXY", "http://{}"), ("ALL_PROXY", "socks5://{}"), ("all_proxy", "ftp://{}")],
)
def test_a_local_model_bypasses_any_proxy(settings, proxy, name, address):
    with serving(chat_reply("Direct.")) as (url, _), serving(chat_reply("No.")) as (other, seen):
        proxy(name, address.format(other.split("/")[2]))
        live = settings(BASE_URL=url)
        assert said(live.client()) == said_async(live.async_client()) == "Direct."
    assert seen == []


def test_any_other_goes_through_it_and_its_faults_are_named(settings, proxy, monkeypatch):
    def fails(words):
        with pytest.raises(LiveError, match=words) as caught:
            said(live.client())
        assert "secret" not in str(caught.value)

    replies = chat_reply("Proxied."), {"status": 407, "response": "Who are you?"}
    with serving(chat_reply("Direct.")) as (url, _):
        live = settings(BASE_URL=url)
        with serving(*replies) as (other, _):
            host = other.split("/")[2]
            proxy("HTTP_PROXY", f"http://me:secret@{host}", remote=True)
            assert said(live.client()) == "Proxied."
            fails("through the proxy in HTTP_PROXY.*407")
        fails("through the proxy in HTTP_PROXY")
        proxy("ALL_PROXY", f"ftp://me:secret@{host}")
        fails("ALL_PROXY.*not a usable address")
        proxy("ALL_PROXY", f"socks5://me:secret@{host}")
        monkeypatch.setitem(sys.modules, "socksio", None)
        fails("ALL_PROXY.*socksio")
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        assert said(live.client()) == "Direct."


def test_a_capture_that_met_an_error_is_not_saved(tmp_path):
    def swallowing(client, _):
        with suppress(openai.APIError):
            said(client)

    with (
        serving(http_error(400, "No tools here.")) as (url, _),
        pytest.raises(CallcheckError, match="No tools here"),
    ):
        Studio(tmp_path, url, "m").capture("r", swallowing, note="")
    assert list(tmp_path.iterdir()) == []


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
    ini, test = (next(b for b in blocks if mark in b) for mark in ("[pytest]", "def test_it"))
    ini = ini.replace("../callcheck", f'"{ROOT.as_posix()}"')
    (tmp_path / "pytest.ini").write_text(ini, "utf-8")
    (tmp_path / "test_mine.py").write_text(test, "utf-8")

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
