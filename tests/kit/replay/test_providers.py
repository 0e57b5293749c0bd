"""The live switch and --try-live, against stand-ins that do what each provider is said to do.

The stand-ins are written from the sources in callcheck/replay/providers.py, not from its table.
"""

import json
from functools import partial

import openai
import pytest

from callcheck import ROOT, replay
from callcheck.commands.try_live import try_live
from callcheck.notebook import wire
from callcheck.replay import Live, LiveError, chat_reply, http_error, tool_call
from callcheck.replay.providers import PROVIDERS
from callcheck.replay.recording import CHAT
from tests.support import loopback
from tests.support.loopback import KEY, serving
from tests.support.providers import effort_in, like_openai, reply

settings = loopback.settings


def like_deepseek(path, body):
    off = body.get("thinking") == {"type": "disabled"} if path == CHAT else False
    thinks = not off and (path == CHAT or effort_in(path, body) != "none")
    if thinks and body.get("tool_choice", "auto") not in ("auto", "none"):
        return http_error(400, "Thinking mode does not support this tool_choice")
    turns = [message for message in body.get("messages", []) if message.get("tool_calls")]
    if thinks and body.get("tools") and not all("reasoning_content" in turn for turn in turns):
        return http_error(400, "reasoning_content must be passed back.")
    return reply(path, thinks, body.get("max_tokens" if path == CHAT else "max_output_tokens"))


def like_ollama(path, body):
    thinks = effort_in(path, body) != "none"
    return reply(path, thinks, body.get("max_tokens" if path == CHAT else "max_output_tokens"))


def like_llama_cpp(path, body):
    thinks = body.get("chat_template_kwargs", {}).get("enable_thinking", True)
    return reply(path, thinks, body.get("max_tokens" if path == CHAT else "max_output_tokens"))


STAND_INS = {
    "openai": like_openai,
    "deepseek": like_deepseek,
    "ollama": like_ollama,
    "llama.cpp": like_llama_cpp,
}


def course_requests():
    """One captured request for each mix of API, options and history that the course sends."""
    found = {}
    for path in sorted(ROOT.glob("recordings/*/*.json")):
        recording = replay.load(path)
        for exchange in recording.exchanges * (recording.origin["kind"] == "captured"):
            body = {name: part for name, part in exchange["request"].items() if name != "stream"}
            mix = exchange["path"], *sorted(body), "tool_calls" in json.dumps(body)
            found.setdefault(mix, (exchange["path"].removeprefix("/v1"), body))
    return list(found.values())


def post(client, api, body):
    return client.post(api, body=body, cast_to=object)


def usable(client, api, body):
    try:
        return "limit" in post(client, api, body)
    except (LiveError, openai.BadRequestError):
        return False


@pytest.mark.parametrize("provider", STAND_INS)
def test_the_courses_requests_work_unchanged_and_replay_strictly(settings, tmp_path, provider):
    requests = course_requests()
    with serving(STAND_INS[provider]) as (url, _):
        unadapted = settings(BASE_URL=url).client()
        assert not all(usable(unadapted, *request) for request in requests)
        client = settings(BASE_URL=url, PROVIDER=provider).client()
        assert all(usable(client, *request) for request in requests)
    again = replay.client(replay.save(client, tmp_path / "r.json"), strict=True)
    assert all(usable(again, *request) for request in requests)
    replay.finish(again)


HELLO = {"model": "m", "messages": [{"role": "user", "content": "Hi"}], "temperature": 0.7}


@pytest.mark.parametrize("provider", STAND_INS)
@pytest.mark.parametrize("name", ["max_tokens", "max_completion_tokens"])
def test_a_limit_holds_under_either_name_and_thinking_gets_room(settings, provider, name):
    with serving(STAND_INS[provider]) as (url, _):
        for effort, room in (("", 0), ("low", PROVIDERS[provider].room)):
            client = settings(BASE_URL=url, PROVIDER=provider, EFFORT=effort).client()
            assert post(client, "/chat/completions", HELLO | {name: 60})["limit"] == 60 + room
    assert '"reasoning_effort": "low"' in wire(client).text


@pytest.mark.parametrize(
    ("provider", "fields"),
    [
        ("other", {"max_tokens": 60}),
        ("openai", {"model": "gpt-4.1-mini"}),
        ("deepseek", {"thinking": {"type": "enabled"}, "max_tokens": 60}),
        ("ollama", {"reasoning_effort": "high"}),
    ],
)
def test_a_request_that_needs_no_help_goes_as_it_is(settings, provider, fields):
    with serving(chat_reply("Hi.")) as (url, seen):
        client = settings(BASE_URL=url, PROVIDER=provider).client()
        post(client, "/chat/completions", HELLO | fields)
    assert seen[0]["body"] == HELLO | fields


@pytest.mark.parametrize(
    ("url", "provider"),
    [
        ("http://localhost:11434/v1", "ollama"),
        ("http://localhost:8080/v1", "llama.cpp"),
        ("http://localhost:9931/v1", "llama.cpp"),
        ("https://api.openai.com/v1", "openai"),
        ("https://api.deepseek.com", "deepseek"),
        ("https://provider.invalid/v1", "other"),
    ],
)
def test_a_provider_is_known_by_its_address(url, provider):
    assert Live(url, "m", KEY).provider == provider


def tried():
    lines = []
    status, fields = try_live(lines.append)
    assert lines[-1] == fields["message"]
    assert KEY not in json.dumps([lines, fields])
    return status, fields["outcome"], fields["message"]


@pytest.mark.parametrize("provider", STAND_INS)
def test_trying_says_what_to_change_and_then_works(settings, provider):
    with serving(STAND_INS[provider]) as (url, seen):
        settings(BASE_URL=url)
        status, _, message = tried()
        assert (status, "CALLCHECK_PROVIDER" in message, provider in message) == (1, True, True)
        settings(BASE_URL=url, PROVIDER=provider)
        assert tried()[:2] == (0, "works")
    assert len(seen) == 2


def test_trying_a_model_that_always_thinks(settings):
    with serving(lambda path, body: reply(path, True, body["max_tokens"])) as (url, _):
        settings(BASE_URL=url, PROVIDER="ollama")
        assert "Set CALLCHECK_EFFORT=low" in tried()[2]
        settings(BASE_URL=url, PROVIDER="ollama", EFFORT="low")
        assert tried()[:2] == (0, "works")


@pytest.mark.parametrize(
    ("served", "effort", "outcome", "words"),
    [
        (partial(like_openai, efforts=["low"]), "", "failed", "thinking can be turned off"),
        (like_openai, "low", "failed", "Unset CALLCHECK_EFFORT"),
        (http_error(401, f"Bad key {KEY}"), "", "failed", "CALLCHECK_API_KEY"),
        (http_error(429, "No credit."), "", "failed", "check the account's credit"),
        (http_error(500, "tools param requires --jinja flag"), "", "failed", "--jinja flag"),
        (chat_reply("<think>\n</think>It is 42."), "", "no_call", "It is 42."),
        ({"response": {"choices": [None]}}, "", "no_call", "[null]"),
        (chat_reply("Well,", finish="length"), "", "cut_off", "token limit"),
        (chat_reply(calls=[tool_call("double", "{")]), "", "wrong_call", 'double("{")'),
    ],
)
def test_trying_names_each_fault_after_one_request(settings, served, effort, outcome, words):
    with serving(served) as (url, seen):
        settings(BASE_URL=url, PROVIDER="openai", EFFORT=effort)
        status, found, message = tried()
    assert (status, found, len(seen)) == (1, outcome, 1)
    assert words in message


def test_trying_without_usable_settings_sends_nothing(settings, monkeypatch):
    settings(LIVE="")
    assert tried()[:2] == (2, "off")
    monkeypatch.setenv("CALLCHECK_LIVE", "yes")
    assert tried()[:2] == (2, "bad_settings")


def test_trying_from_the_command_line(course, settings):
    with serving(chat_reply(calls=[tool_call("double", {"n": 21})])) as (url, _):
        settings(BASE_URL=url)
        assert course.json("--try-live")["outcome"] == "works"
        shown = course.verify("--try-live")
    assert (shown.returncode, 'double({"n": 21})' in shown.stdout) == (0, True)
    assert course.verify("--try-live", env={"CALLCHECK_LIVE": ""}).returncode == 2
