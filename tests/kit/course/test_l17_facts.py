"""Lesson 17: a `Window` on an `Agent`, the figures in the prose, and what the widget shows."""

import json
import tomllib
from itertools import count

import pytest

from callcheck import ROOT, CallcheckError
from callcheck.clock import now, run_virtually
from callcheck.course import find
from callcheck.notebook import Session
from callcheck.replay import Script, async_client, chat_reply, http_error, load
from lessons.worlds.long_chat import (
    FIND_ORDER,
    OUR_SUMMARY,
    SAMPLES,
    looking_up,
    question,
    saying,
    stand_in,
    support_chat,
)
from solution import l17_context
from solution.calls import NOT_RUN, UNKNOWN, Run
from solution.l09_guardrails import Limits
from solution.l11_trajectories import check_log
from solution.l16_agent import Agent
from solution.l17_context import Window, estimate, shorten, what_is_left
from solution.summaries import summary_request
from tests.support.loopback import serving
from tools.capture import Studio

WINDOW = Window(4000)
ROOMY = Limits(steps=200, tokens=10**9, clock=now)
each_api = pytest.mark.parametrize("api", ["chat", "responses"])


def agent_on(script, limits=ROOMY, prepare=WINDOW, **options):
    client = script.async_client().with_options(max_retries=0)
    return Agent(client, "scripted", [FIND_ORDER], limits=limits, prepare=prepare, **options)


def sent_in(exchange):
    return exchange["request"].get("messages") or exchange["request"]["input"]


def check_requests(script, orders, let_go=()):
    """Each was accepted and within the budget, and the last names every id that wasn't let go."""
    assert {exchange["status"] for exchange in script.traffic} == {200}
    for exchange in script.traffic:
        tools = exchange["request"].get("tools")
        assert WINDOW.size(sent_in(exchange)) + (WINDOW.count(tools) if tools else 0) <= 4000
        assert not tools or sent_in(exchange)[0] == support_chat(1)[0]
    facts = {f"{kind}-{start + n}" for kind, start in (("A", 1000), ("V", 7000)) for n in orders}
    last = json.dumps(sent_in(script.traffic[-1])).replace("\\n", " ")
    assert {*WINDOW.facts(last), *let_go} == {"C-204", *facts}
    summaries = sum("tools" not in exchange["request"] for exchange in script.traffic)
    assert 0 < summaries < len(script.traffic) / 4


@each_api
def test_a_conversation_of_200_turns(api):
    """The user speaks 200 times. Every other time it is a question, which takes a call."""

    def model(request):
        last = sent_in({"request": request})[-1]
        return (
            saying(request, "Not at all.")
            if last.get("content") == "Thanks."
            else stand_in(request)
        )

    async def talk(messages):
        for number in range(1, 101):
            for said in ({"role": "user", "content": "Thanks."}, question(number)):
                run = await agent.run([*messages, said])
                assert run.stop_reason == "answered", run.detail
                messages = run.messages

    agent = agent_on(script := Script(model), api=api)
    run_virtually(talk(support_chat(2)[:3]))
    check_requests(script, range(1, 101))


@each_api
def test_one_run_of_200_steps(api):
    numbers = count(1)

    def model(request):
        if "tools" in request and (number := next(numbers)) < 200:
            return looking_up(request, f"A-{1000 + number}")
        return saying(request, OUR_SUMMARY)

    agent = agent_on(script := Script(model), api=api)
    run = run_virtually(agent.run(support_chat(1)))
    assert (run.stop_reason, run.steps, check_log(run.events)) == ("answered", 200, [])
    assert support_chat(1)[1] in run.messages
    let_go = [fact for note in run.notes for fact in note.get("facts", [])]
    assert len(let_go) < 100
    check_requests(script, range(1, 200), let_go)


def test_a_history_many_times_the_window_is_taken_in_at_once():
    run = run_virtually(agent_on(script := Script(stand_in)).run(support_chat(500)))
    assert run.stop_reason == "answered"
    assert max(WINDOW.size(sent_in(exchange)) for exchange in script.traffic) <= 4000
    lost = [fact for note in run.notes for fact in note.get("facts", [])]
    assert len({*WINDOW.facts_in(run.messages), *lost}) == 501


def test_a_summary_is_paid_for_and_is_no_step():
    script = Script(chat_reply("Ada asks.", tokens=(900, 100)), chat_reply("Hi.", tokens=(10, 0)))
    limits = Limits(prompt_price=1000, completion_price=1000, clock=now)
    agent = agent_on(script, limits, tool_choice="auto", temperature=0)
    run = run_virtually(agent.run(support_chat(32)))
    assert (run.answer, run.steps, run.tokens, run.cost) == ("Hi.", 1, 1010, pytest.approx(1.01))
    assert script.traffic[0]["request"].keys() == {"model", "messages", "temperature"}


def test_a_failed_summary_leaves_the_history_as_it_was():
    run = run_virtually(agent_on(Script(http_error(503, "Busy."))).run(support_chat(32)))
    assert (run.stop_reason, run.messages) == ("provider_error", support_chat(32))


def test_a_message_that_is_larger_than_the_window_is_never_sent():
    messages = [{"role": "user", "content": "word " * 5000}]
    run = run_virtually(agent_on(script := Script(stand_in)).run(messages))
    assert (run.stop_reason, run.messages, script.traffic) == ("context_limit", messages, [])


@pytest.mark.parametrize("told", [UNKNOWN, NOT_RUN])
def test_bad_news_is_never_stubbed(told):
    result = {"role": "tool", "tool_call_id": "c", "content": told.content}
    assert WINDOW.stub(result) == result


def test_an_agent_with_nothing_left_asks_nothing():
    left = what_is_left(ROOMY, Limits(steps=99, tokens=100), [Run([], tokens=150)])
    run = run_virtually(agent_on(script := Script(stand_in), left).run(support_chat(2)))
    assert (run.stop_reason, script.traffic) == ("token_limit", [])


def test_the_estimate_is_as_good_as_its_docstring_says():
    true = tomllib.loads((ROOT / "recordings/l17/token_counts.toml").read_text("utf-8"))
    ratios = {name: round(estimate(text) / true[name], 2) for name, text in SAMPLES.items()}
    assert ratios == {"english": 1.07, "chinese": 1.22, "ids": 1.14, "base64": 0.52}


def test_the_opening_is_the_servers_own_refusal_of_the_chat_on_show():
    agent = Agent(async_client("l17/too_long", strict=True), "SmolLM3-3B", [FIND_ORDER])
    assert run_virtually(agent.run(chat := support_chat(32))).stop_reason == "context_limit"
    assert sum(message["role"] == "assistant" for message in chat) == 31
    error = load("l17/too_long").exchanges[0]["response"]["error"]
    assert (error["n_prompt_tokens"], error["n_ctx"]) == (4098, 4096)


@pytest.mark.parametrize("language", ["en", "zh"])
def test_the_size_of_the_chat_is_the_same_in_the_prose_and_on_the_page(language):
    lesson, chat = find("l17", language), support_chat(32)
    assert f"{WINDOW.size(chat):,}" in lesson.guesses["estimate"].answer
    roles = ("system", "user", "assistant", "tool")
    shown = {role: WINDOW.size([each for each in chat if each["role"] == role]) for role in roles}
    assert sum(shown.values()) == WINDOW.size(chat)
    assert str(shown) in lesson.notebook.read_text("utf-8")


def test_the_summary_on_show_drops_the_invoices_and_the_move():
    old, client = shorten(support_chat(32), WINDOW)[1:19], async_client("l17/summary", strict=True)
    writer = Agent(client, "recorded", [], max_tokens=200, temperature=0)
    text = run_virtually(writer.run(summary_request(old))).answer
    true, stated = set(WINDOW.facts_in(old)), set(WINDOW.facts(text))
    assert true - stated == {"V-7001", "V-7002", "V-7003", "V-7004"}
    assert stated <= true
    assert "no further communication" in text and "moved" not in text


def test_the_notebook_computes_the_figures_that_its_answers_quote():
    lesson = find("l17", "en")
    saved = lesson.notebook.read_text("utf-8")
    for dollars in (335, 129):
        assert f"'dollars': {dollars}" in saved
        assert str(dollars) in lesson.guesses["caching"].answer
    assert "Counter({'answered': 25})" in saved
    results = [message for message in support_chat(32) if message["role"] == "tool"]
    assert (len(results), len(support_chat(32))) == (15, 64)
    assert round(WINDOW.size(results) / WINDOW.size(support_chat(32)), 2) == 0.67


def test_a_capture_keeps_a_servers_error_only_if_asked(tmp_path):
    async def refused(client, model):
        await Agent(client, model, []).run([question(1)])

    reply = {"status": 400, "response": load("l17/too_long").exchanges[0]["response"]}
    with serving(reply, reply) as (url, _):
        with pytest.raises(CallcheckError, match="was not saved"):
            Studio(tmp_path, url, "m").capture("r", refused, note="")
        Studio(tmp_path, url, "m").capture("r", refused, note="", keep_errors=True)
    assert load(tmp_path / "r.json").exchanges[0]["response"] == reply["response"]


@pytest.fixture(scope="module")
def play():
    return Session(find("l17", "en")).play()


@pytest.mark.parametrize(
    ("policy", "fits", "instructions", "every_id", "moved"),
    [
        ("nothing", False, "there", True, "there"),
        ("messages", True, "lost", False, "lost"),
        ("blocks", True, "there", False, "lost"),
        ("stubs", False, "there", True, "there"),
        ("fit", True, "there", True, "lost"),
    ],
)
def test_what_each_policy_has_left_at_turn_100(play, policy, fits, instructions, every_id, moved):
    shown, words = play.draw(l17_context, policy=policy, turn=100).text, play.session.words
    assert (int(shown.split(f"{words['size']} ")[1].split()[0]) <= 4000) == fits
    assert f"{words['instructions']} {words[instructions]}" in shown
    assert (f"{words['facts']} 100 / 100" in shown) == every_id
    assert f"{words['moved']} {words[moved]}" in shown


def test_dropping_messages_parts_a_call_from_its_result(play):
    refused = f"{play.session.words['rules']} {play.session.words['refused']}"
    shown = (play.draw(l17_context, policy="messages", turn=turn).text for turn in range(22, 34))
    assert any(refused in text for text in shown)


def test_a_summary_can_be_asked_for_outside_a_run():
    old, run = [{"role": "user", "content": "Hello."}], Run([])
    agent = agent_on(Script(lambda request: chat_reply("The user said hello.")), prepare=None)
    assert run_virtually(l17_context.summary_by(agent, run, WINDOW, old)) == "The user said hello."
    assert run.tokens > 0
