"""A `Window` keeps a chat going, and forgets nothing without a summary or a note on the run."""

import re

import pytest

from callcheck.replay import chat_reply, http_error

from .chatting import IMAGE, Chat, is_for_summary, user

WARNING = "Laptop L7 must not be wiped."
FAULTY = {
    "cut off": chat_reply("The user wants", finish="length"),
    "a new id": chat_reply("The user wants it done by Q3."),
    "blank": chat_reply(" "),
    "refused": chat_reply(refusal="No."),
    "too long": chat_reply("The user goes on and on. " * 200),
}
each_fault = pytest.mark.parametrize("faulty", FAULTY.values(), ids=list(FAULTY))


def faithful(request):
    return chat_reply(WARNING if WARNING in str(request) else "Small talk.")


def small_talk(chat, turns):
    for _ in range(turns):
        run = chat.say(user(f"Point {len(chat.runs)}: " + "and so on " * 40))
        assert run.stop_reason == "answered", run.detail
    assert max(chat.sizes()) <= chat.window.budget


@pytest.mark.parametrize("cap", ["max_tokens", "max_completion_tokens"])
def test_the_answers_cap_does_not_cut_a_summary_off(cap):
    chat = Chat(800, lambda sent: FAULTY["cut off"] if cap in sent else faithful(sent), **{cap: 20})
    chat.say(user(WARNING))
    small_talk(chat, 12)
    assert (WARNING in chat.messages[1]["content"], chat.noted("dropped")) == (True, [])


@each_fault
def test_one_bad_summary_loses_nothing(faulty):
    replies = [faulty]
    chat = Chat(800, lambda request: replies.pop() if replies else faithful(request))
    chat.say(user(WARNING))
    small_talk(chat, 7)
    assert (WARNING in chat.messages[1]["content"], chat.noted("dropped")) == (True, [])


@each_fault
def test_if_every_summary_is_bad_the_earlier_one_stays_and_the_run_says_what_went(faulty):
    chat = Chat(800, faithful)
    chat.say(user(WARNING))
    small_talk(chat, 7)
    chat.summarise = lambda request: faulty
    chat.say(said := user("Ring me before noon."))
    small_talk(chat, 12)
    assert WARNING in chat.messages[1]["content"]
    assert said in chat.noted("dropped")


def test_an_outage_cuts_nothing():
    chat = Chat(800, lambda request: http_error(503, "Busy."))
    chat.messages += [user("and so on " * 40)] * 9
    before = list(chat.messages)
    run = chat.say(user("Well?"))
    assert (run.stop_reason, run.messages[:-1], run.notes) == ("provider_error", before, [])


def test_a_history_larger_than_the_window_is_read_to_its_end():
    chat = Chat(800, faithful)
    filler = [user("and so on " * 40)] * 6
    chat.messages += [*filler, *filler, user(WARNING), *filler]
    small_talk(chat, 1)
    assert (WARNING in chat.messages[1]["content"], chat.noted("dropped")) == (True, [])


def test_a_large_image_is_sent_and_the_chat_goes_on():
    chat = Chat(32_000, faithful)
    assert chat.say(user("What is this?", IMAGE)).stop_reason == "answered"
    small_talk(chat, 1)
    assert IMAGE in chat.server.traffic[-1]["request"]["messages"][1]["content"]


def test_an_image_that_leaves_is_noted_since_no_summary_saw_it():
    chat = Chat(2600, faithful)
    chat.say(shown := user(WARNING, IMAGE))
    small_talk(chat, 5)
    assert (WARNING in chat.messages[1]["content"], chat.noted("dropped")) == (True, [shown])


def copying_every_id(request):
    return chat_reply("About " + ", ".join(re.findall(r"INV-\d+", str(request))))


@pytest.mark.parametrize("summarise", [faithful, copying_every_id])
def test_twenty_new_ids_a_turn(summarise):
    chat, ids = Chat(3000, summarise), [f"INV-{10_000 + number}" for number in range(800)]
    for start in range(0, len(ids), 20):
        assert chat.say(user(" ".join(ids[start : start + 20]))).stop_reason == "answered"
    known = chat.window.facts_in(chat.messages)
    assert {*known, *chat.noted("facts_dropped", "facts")} == set(ids)
    assert set(ids[-200:]) <= set(known)
    assert max(chat.sizes()) <= 3000


def test_a_message_too_large_for_the_window_stops_only_its_own_run():
    chat = Chat(800, faithful)
    chat.say(user(WARNING))
    assert chat.say(huge := user("and so on " * 400)).stop_reason == "context_limit"
    assert not any(is_for_summary(exchange["request"]) for exchange in chat.server.traffic)
    small_talk(chat, 1)
    assert (WARNING in chat.messages[1]["content"], chat.noted("dropped")) == (True, [huge])
