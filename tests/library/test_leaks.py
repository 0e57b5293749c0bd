"""The model, the store and each user get only what was meant for them."""

import asyncio
from dataclasses import dataclass

import pytest

from callcheck.clock import run_really, run_virtually
from callcheck.replay import chat_reply, stream, tool_call
from solution import Failed, Refused, SchemaError, Store, run_context, start, tool

from .shop import DONE, Bank, agent_for, payer, paying, requests_of, statuses, user
from .wire import Turn, play

ASKED = [user("Pay Bo 40.")]


@pytest.mark.parametrize("other", [[user("Hi.")], ASKED[:0], [*ASKED, user("And Al.")]])
def test_an_id_that_is_taken_serves_only_its_own_request(other):
    agent = agent_for([], chat_reply("Ada's answer."))
    with Store(":memory:") as store:
        run_virtually(start(agent, store, "1", ASKED))
        with pytest.raises(ValueError, match="another request"):
            run_virtually(start(agent, store, "1", other))
        assert run_virtually(start(agent, store, "1", ASKED)).answer == "Ada's answer."


@pytest.mark.parametrize("reads_only", [False, True])
@pytest.mark.parametrize("kind", [OSError, ConnectionError, SystemExit])
def test_an_errors_message_goes_to_the_log_alone(kind, reads_only, tmp_path, caplog):
    agent = payer(Bank([kind("GET /pay?api_key=sk-1")]), paying(40), DONE, reads_only=reads_only)
    heard = []
    with Store(tmp_path / "runs.db") as store:
        run = run_virtually(start(agent.using(on_event=heard.append), store, "r", ASKED))
    assert run.answer == "Done."
    assert "sk-1" not in str([run, heard, requests_of(agent.script)])
    assert b"sk-1" not in (tmp_path / "runs.db").read_bytes()
    assert "Traceback" in caplog.text and "sk-1" in caplog.text


@pytest.mark.parametrize(
    ("kind", "reads_only", "status"),
    [(Refused, False, "refused"), (Failed, False, "unknown"), (Failed, True, "failed")],
)
def test_the_model_reads_a_message_that_is_meant_for_it(kind, reads_only, status):
    agent = payer(Bank([kind("no such account")]), paying(40), DONE, reads_only=reads_only)
    assert statuses(run_virtually(agent.run(ASKED))) == [status]
    assert "no such account" in requests_of(agent.script)[-1]["messages"][-1]["content"]


@pytest.mark.parametrize("size", [1, 3, 100])
@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("\n<think>She lies.</think>\n\nIt is 7.", "It is 7."),
        ("<think>She lies, and", ""),
        ("<thing> or <think>?", "<thing> or <think>?"),
        ("<", "<"),
    ],
)
def test_a_streamed_think_block_is_not_shown(text, shown, size):
    deltas = [{"content": text[n : n + size]} for n in range(0, len(text), size)]
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks.append({"choices": [{"index": 0, "delta": {}, "finish_reason": "stop"}]})
    pieces = []
    run, _ = play("chat stream", stream(chunks), on_text=pieces.append)
    assert "".join(pieces) == (run.answer or "") == shown


def test_nor_is_one_from_responses():
    pieces = []
    play("responses stream", Turn("<think>She lies.</think>Yes."), on_text=pieces.append)
    assert "".join(pieces) == "Yes."


@dataclass
class User:
    name: str


def whoami() -> str:
    """Name the user."""
    return run_context(User).name


async def whoami_later() -> str:
    """Name the user, after a wait."""
    await asyncio.sleep(0)
    return whoami()


def asks_then_repeats(request):
    if (last := request["messages"][-1])["role"] == "tool":
        return chat_reply(last["content"])
    return chat_reply(calls=[tool_call(request["tools"][0]["function"]["name"], {})])


@pytest.mark.parametrize("function", [whoami, whoami_later])
def test_runs_that_share_an_agent_each_have_their_own_context(function):
    agent, names = agent_for([tool(function)], asks_then_repeats), [f"u{n}" for n in range(20)]

    async def main():
        return await asyncio.gather(*(agent.using(context=User(x)).run(ASKED) for x in names))

    assert [run.answer for run in run_really(main())] == names
    with pytest.raises(SchemaError, match="User"):
        run_virtually(agent.run(ASKED))


def test_a_rule_reads_the_context_and_neither_the_model_nor_the_store_does():
    rule = {"needs_approval": lambda *_: run_context(User).name != "the boss"}
    agent = payer(bank := Bank(), paying(40), DONE, **rule)
    with Store(":memory:") as store:
        run_virtually(start(agent.using(context=User("the boss")), store, "r", ASKED))
        assert "boss" not in str([store.load("r"), requests_of(agent.script)])
    assert bank.paid == [40]
