"""What lesson 16's prose and widget say, and what the given `Agent` does."""

import asyncio
import json
from copy import deepcopy
from itertools import product

import openai
import pytest

from callcheck.clock import now, run_virtually
from callcheck.course import find
from callcheck.notebook import Session
from callcheck.replay import Script, async_client, chat_reply, client, tool_call, transport_of
from lessons.worlds.bank import Bank, about_paying, pay_tool
from solution import l16_agent
from solution.calls import Run
from solution.l03_tool_gate import SchemaError
from solution.l09_guardrails import Limits, run_guarded
from solution.l11_trajectories import check_log
from solution.l13_training_data import export
from solution.l16_agent import Agent

PAY = chat_reply(calls=[tool_call("pay", {"to": "Bo", "amount": 40})])


FIRST_VERSIONS = """
async def perform(call):
    if call.tool is None:
        return error_result("refused", call.refusal)
    try:
        return Result("ok", result_text(await invoke(call.tool.function, call.checked)))
    except SchemaError:
        raise
    except Refused as error:
        return error_result("refused", str(error))
    except Exception as error:
        return error_result("unknown" if call.writes else "failed", call.describe(error))

async def take_steps(agent, run, runner):
    limits, started = agent.limits, agent.limits.clock()
    while True:
        reply = await agent.next_reply(run, limits.seconds - (limits.clock() - started))
        charge(run, reply, limits)
        if not reply.calls:
            return run.finish(reply)
        run.turn = reply.message
        await run_turn(run, admit(run, agent.tools), runner.perform)
"""


@pytest.mark.slow
def test_a_function_that_grows_passes_its_first_step_and_not_its_second(grader, tmp_path):
    lesson = find("l16")
    path = tmp_path / lesson.starter.name
    path.write_text(lesson.solution.read_text("utf-8") + FIRST_VERSIONS, "utf-8")
    failures = grader.run(lesson, path, "seed").failures
    assert {failure.clause for failure in failures} == {"16.3", "16.9", "16.10"}


def statuses(run):
    return [event["status"] for event in run.events if "status" in event]


def test_the_captured_model_pays_twice_and_reports_one_payment():
    tools = [pay_tool((bank := Bank()).pay_on_a_bad_line)]
    run = run_guarded(client("l16/pays_twice"), "m", about_paying(), tools)
    assert bank.payments == [("Bo", 40)] * 2
    assert "40" in run.answer and "80" not in run.answer


def test_told_unknown_it_calls_again_and_is_refused_and_the_log_exports_as_it_was_sent():
    replies, bank = async_client("l16/told_unknown"), Bank()
    agent = Agent(replies, "m", [pay_tool(bank.pay_on_a_bad_line)])
    run = run_virtually(agent.run(about_paying()))
    assert (statuses(run), bank.payments) == (["unknown", "refused"], [("Bo", 40)])
    assert (transport_of(replies).drift, transport_of(replies).reworded) == ([], [])
    assert check_log(run.events) == []
    job = {"prompt": about_paying(), "tools": agent.specs, "problems": []}
    train, failed = export([job | {"stop_reason": run.stop_reason, "events": run.events}])
    exported, sent = (
        [each["content"] for each in messages if each["role"] == "tool"]
        for messages in (json.loads(train)["messages"], run.messages)
    )
    assert (exported, failed) == (sent, "")


@pytest.mark.parametrize("api", ["chat", "responses"])
@pytest.mark.parametrize("stream", [False, True])
def test_one_guardrail_holds_for_all_four_ways_of_asking(api, stream):
    replies, bank = async_client(f"l16/{api}" + "_streamed" * stream), Bank()
    settings = {"api": api, "stream": stream, "limits": Limits(repeats=1)}
    run = run_virtually(Agent(replies, "m", [pay_tool(bank.pay)], **settings).run(about_paying()))
    assert (run.stop_reason, run.tokens, bank.payments) == ("repeat_limit", 300, [("Bo", 40)])


def test_the_sdks_defaults_come_to_half_an_hour():
    assert (openai.DEFAULT_TIMEOUT.read, openai.DEFAULT_MAX_RETRIES) == (600, 2)


def test_a_server_that_says_nothing_ends_the_run_at_its_limit():
    class Silent(Script):
        async def handle_async_request(self, request):
            await asyncio.Event().wait()

    async def timed():
        agent = Agent(Silent().async_client(), "m", [], limits=Limits(clock=now))
        return (await agent.run(about_paying())).stop_reason, now()

    assert run_virtually(timed()) == ("provider_error", 120)


def test_a_cancelled_run_can_be_sent_again_and_does_not_pay_again():
    script, bank, run = Script(PAY, PAY, chat_reply("Please check.")), Bank(4), Run(about_paying())
    agent = Agent(script.async_client(), "m", [pay_tool(bank.pay)])
    with pytest.raises(TimeoutError):
        run_virtually(asyncio.wait_for(agent.carry_on(run), 3))
    assert (run.stop_reason, statuses(run), run.turn) == ("cancelled", ["unknown"], None)
    assert run_virtually(agent.carry_on(run)).stop_reason == "answered"
    assert (bank.payments, {each["status"] for each in script.traffic}) == ([("Bo", 40)], {200})


def test_runs_share_an_agent_overlap_and_leave_their_messages_alone():
    def reply(request):
        return chat_reply("Paid.") if request["messages"][-1]["role"] == "tool" else PAY

    agent = Agent(Script(reply).async_client(), "m", [pay_tool(Bank().pay)])
    before = deepcopy(messages := about_paying())

    async def five():
        return await asyncio.gather(*(agent.run(messages) for _ in range(5))), now()

    runs, seconds = run_virtually(five())
    assert ([(run.answer, run.steps) for run in runs], seconds) == ([("Paid.", 2)] * 5, 2)
    assert messages == before


@pytest.mark.parametrize(
    ("kind", "mistake"),
    [
        (TypeError, {"client": Script().client()}),
        (ValueError, {"api": "completions"}),
        (ValueError, {"n": 2}),
        (SchemaError, {"tools": [pay_tool(print)] * 2}),
        (SchemaError, {"tools": [print]}),
    ],
)
def test_the_programmers_mistake_raises_before_any_request(kind, mistake):
    with pytest.raises(kind):
        Agent(**{"client": Script().async_client(), "model": "m", "tools": [], **mistake})


@pytest.fixture(scope="module", params=["en", "zh"])
def play(request):
    session = Session(find("l16", request.param))
    session.best_code = lambda: (l16_agent, "")
    return session.play()


def shown(play, reads="right", seconds=6, timeout=10, cancel=0):
    return play.draw(l16_agent, reads=reads, seconds=seconds, timeout=timeout, cancel=cancel).text


def test_the_reads_overlap_and_the_write_runs_alone(play):
    assert all(span in shown(play) for span in ("0 → 3", "0 → 2", "3 → 9", "9 → 11"))
    assert play.session.words["finished"].format(seconds=13) in shown(play, "none")


def test_only_a_write_declared_as_a_read_misleads_the_model(play):
    false, paid = play.session.words["false"], play.session.words["paid"]
    assert all(x in shown(play, "every", timeout=4) for x in ("timed_out", paid, false))
    assert false in shown(play, "every")
    for reads, timeout, cancel in product(["right", "none"], [1, 4, 10], [0, 0.5, 7.5, 10.5]):
        assert false not in shown(play, reads, timeout=timeout, cancel=cancel)


def test_two_stops_look_alike_though_only_one_paid(play):
    early, late = shown(play, cancel=4.5), shown(play, cancel=7.5)
    for text in (early, late):
        assert (text.count(" ok "), text.count(" unknown "), text.count("not_run")) == (2, 1, 1)
    assert play.session.words["unpaid"] in early and play.session.words["paid"] in late
