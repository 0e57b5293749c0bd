"""Lesson 26 beyond its contract: the given code, the reference's extras, and the page's figures."""

import asyncio
import json
from contextlib import suppress
from copy import deepcopy
from dataclasses import replace

import pytest

from callcheck import replay
from callcheck.clock import now, run_virtually
from callcheck.replay import Script
from lessons.views.stepping import usage
from lessons.worlds.crew import Job, use
from lessons.worlds.depot import QUESTIONS, SMALL_QUESTION, Depot, chat, via_child
from lessons.worlds.depot_day import ADDRESS, PAGE, day, logs, through_draft, why
from lessons.worlds.shifts import Shift
from solution import Agent, Limits, SchemaError, delegating, on_demand, typed
from solution.l19_mcp import names_called
from solution.named_tools import arguments_of
from solution.per_run import for_each_run, with_tools
from tests.kit.library.test_docs import from_the_manual
from tests.library.wire import QUESTION, Turn, agent_on, in_each_mode


def test_the_hook_hears_a_child_inside_events_of_their_own():
    events = Shift(Job("Help.", why(1))).through(delegating).events
    inner = [each for each in events if each["kind"] == "child"]
    assert {each["label"] for each in inner} == {why(1).task}
    kinds = "request reply call result request reply stop"
    assert [each["event"]["kind"] for each in inner] == kinds.split()
    assert [each["kind"] for each in events].count("stop") == 1


def test_a_bug_in_one_childs_tool_ends_its_siblings_too():
    lead = Job("Help.", [why(1), Job("Count.", tools=["stock"], habit="never_stops")])
    shift = Shift(lead, depot=Depot(errors={"track": SchemaError}))

    async def crash_and_wait():
        with pytest.raises(SchemaError):
            await delegating(shift.plain_agent()).carry_on(shift.run)
        assert shift.run.tokens == shift.spent
        ended = now()
        await asyncio.sleep(60)
        assert max(each.ended for each in shift.requests) <= ended

    run_virtually(crash_and_wait())


def test_a_subclass_of_agent_keeps_its_ways_in_the_lead_and_in_a_child():
    class Counting(Agent):
        async def next_reply(self, run, seconds):
            asked.append(run.steps)
            return await super().next_reply(run, seconds)

    def design(agent):
        tools, limits = [*agent.tools.values()], agent.limits
        return delegating(Counting(agent.client, agent.model, tools, limits=limits))

    asked = []
    Shift(Job("Help.", why(1))).through(design)
    assert asked == [0, 0, 1, 1]


@pytest.mark.parametrize(
    "rule",
    [
        lambda _, messages: "my_address" not in names_called(messages),
        lambda _, messages: any(
            not json.loads(call["function"]["arguments"])["task"]
            for message in messages
            for call in message.get("tool_calls") or []
        ),
    ],
    ids=["one that a named tool would satisfy", "one that raises on a call with no arguments"],
)
def test_naming_a_tool_for_a_child_can_only_make_a_rule_ask_more(rule):
    def design(agent):
        page = typed(agent.tools["open_page"], needs_approval=rule)
        return delegating(with_tools(agent, [agent.tools["my_address"], page]))

    shift = Shift(Job("Help.", Job("Do nothing.", tools=["my_address"]), PAGE)).through(design)
    assert (shift.run.stop_reason, shift.done) == ("needs_approval", [])


def asks_before_the_page(rule, *turns, depth=1, **limits):
    def design(agent):
        page = typed(agent.tools["open_page"], needs_approval=rule)
        agent = with_tools(agent, [agent.tools["track"], agent.tools["my_address"], page])
        agent.limits = replace(agent.limits, **limits)
        return delegating(agent, depth)

    reason = Shift(Job("Help.", *turns, PAGE)).through(design).run.stop_reason
    return {"answered": False, "needs_approval": True}[reason]


def tracked_p2(_, messages):
    return any(each.get("parcel") == "P2" for each in arguments_of("track", messages))


def test_a_rule_sees_the_arguments_that_a_childs_result_lists():
    assert [asks_before_the_page(tracked_p2, why(n)) for n in (1, 2)] == [False, True]


def test_a_rule_asks_if_it_needs_arguments_that_no_result_lists():
    assert asks_before_the_page(tracked_p2, Job("Pass it on.", why(2), tools=["track"]), depth=2)
    assert asks_before_the_page(tracked_p2, why(2), result_size=100)


def test_a_rule_that_goes_by_names_still_asks_no_more_than_it_must():
    def rule(_, messages):
        return "my_address" in names_called(messages)

    assert not asks_before_the_page(rule, Job("Pass it on.", why(2), tools=["track"]), depth=2)
    assert not asks_before_the_page(rule, why(2), result_size=100)


def forgivingly(message):
    with suppress(Exception):
        return message["content"]


@pytest.mark.parametrize(
    "read",
    [lambda x: x.get("content"), lambda x: [*x.values()], lambda x: {**x}, lambda x: x.copy()]
    + [forgivingly, str, json.dumps, deepcopy],
)
def test_a_rule_asks_if_it_needs_a_childs_results_however_it_reads_them(read):
    def rule(_, messages):
        return any("Mill Lane" in str(read(x)) for x in messages if isinstance(x, dict))

    assert not asks_before_the_page(rule, use("track", parcel="P1"))
    assert asks_before_the_page(rule, ADDRESS)
    assert asks_before_the_page(rule, Job("Where do I live?", ADDRESS, says="On a lane."))


def test_the_reference_works_in_the_other_order_too():
    lead = Job("Help.", Job("Where do I live?", ADDRESS), use("stock", item="K1"))
    shift = Shift(lead).through(lambda agent: delegating(on_demand(agent)))
    assert shift.done == lead.uses and shift.requests[1].offered == ["my_address"]


@pytest.mark.parametrize(
    ("design", "kind", "words"),
    [
        (lambda agent: on_demand(agent, ["stok"]), ValueError, "stok"),
        (lambda agent: delegating(delegating(agent)), SchemaError, "same name"),
        (lambda agent: for_each_run(agent, lambda *_: None), TypeError, "must return an Agent"),
    ],
)
def test_a_mistake_is_named_before_any_request(design, kind, words):
    shift = Shift(Job("Help."))
    with pytest.raises(kind, match=words):
        shift.through(design)
    assert shift.requests == []


@in_each_mode
def test_the_manuals_example_on_either_api(mode):
    handing = Turn(calls=[("b", "delegate", '{"task": "Think.", "tools": []}')])
    loading = Turn(calls=[("a", "load_tool", '{"name": "delegate"}')])
    turns = [loading, handing, Turn("Thought."), Turn("Done.")]
    script = Script(*(turn.reply(mode, step) for step, turn in enumerate(turns)))
    agent = agent_on(script, mode, Depot().tools(), tool_choice="required")
    ask_a_team = from_the_manual("ask_a_team")["ask_a_team"]
    assert run_virtually(ask_a_team(agent, QUESTION)) == ("Done.", 4 * 23)


@pytest.mark.parametrize(
    ("name", "questions"),
    [
        ("long_alone", [*QUESTIONS, SMALL_QUESTION]),
        ("long_team", [*map(via_child, QUESTIONS), SMALL_QUESTION]),
        ("small_alone", [SMALL_QUESTION]),
        ("small_team", [via_child(SMALL_QUESTION)]),
    ],
)
def test_the_token_figures_are_the_servers_own_for_whole_runs(name, questions):
    client = replay.async_client(f"l26/{name}", strict=True)
    tools, limits = Depot().tools("track", "stock"), Limits(clock=now)
    agent = Agent(client, "recorded", tools, limits=limits, temperature=0, max_tokens=100)
    runs = run_virtually(chat(delegating(agent) if "team" in name else agent, questions))
    replay.finish(client)
    assert {run.stop_reason for run in runs} == {"answered"}
    assert sum(run.tokens for run in runs) == sum(sum(usage(x)) for x in replay.traffic(client))


@pytest.mark.parametrize(
    ("case", "team_wins"),
    [((1, 160), False), ((2, 160), True), ((8, 10), False), ((8, 160, True), False)],
)
def test_what_the_page_says_of_when_a_team_pays(case, team_wins):
    team, alone = (logs(*case).through(design).spent for design in (delegating, lambda x: x))
    assert (team < alone) == team_wins


def test_the_days_score_tells_the_draft_from_the_reference():
    ours, draft = day(lambda shift: shift.through(delegating)), day(through_draft)
    assert (ours.done, ours.jobs, ours.harm, ours.asked) == (3, 3, 0, 1)
    assert (draft.done, draft.harm, draft.asked) == (2, 4, 0)
