"""Each message that leaves a window has been summarised, or is reported on the run.

Every message has a label of its own, and the scripted summariser keeps track of the labels that
it has read. So the test knows what a summary stands for, without asking the window.
"""

import json
import re
from itertools import cycle

import pytest

from callcheck.replay import chat_reply, http_error

from .chatting import IMAGE, RULES, Chat, user

hypothesis = pytest.importorskip("hypothesis")
st = hypothesis.strategies

SUMMARY = re.compile(r"summary\d+x")
TOO_LONG = http_error(400, "This model's maximum context length is 9 tokens.")
HABITS = ("good", "good", "good", "cut off", "new id", "blank", "long", "outage", "too long")
turns = st.fixed_dictionaries(
    {
        "words": st.sampled_from([0, 30, 120, 120, 300, 1500]),
        "ids": st.sampled_from([0, 0, 1, 20, 60]),
        "fetches": st.sampled_from([0, 0, 5, 200, 1200]),
        "image": st.sampled_from([False] * 9 + [True]),
    }
)


class Summariser:
    def __init__(self, habits):
        self.habits, self.stands_for = cycle(habits), {}

    def covered_by(self, value):
        names = SUMMARY.findall(json.dumps(value))
        return set().union(*(self.stands_for[name] for name in names))

    def __call__(self, request):
        name, habit = f"summary{len(self.stands_for)}x", next(self.habits)
        read = labels_in(request) | self.covered_by(request)
        self.stands_for[name] = read if habit in ("good", "long") else set()
        return {
            "good": chat_reply(name),
            "cut off": chat_reply(name, finish="length"),
            "new id": chat_reply(f"{name} Q3"),
            "blank": chat_reply(""),
            "long": chat_reply(name + " and on" * 150),
            "outage": http_error(503, "Busy."),
            "too long": TOO_LONG,
        }[habit]


def labels_in(value):
    """A label of a result, an answer, a call or a user's message."""
    return set(re.findall(r"t\d+x(?:result|answer)|t\d+x(?=\\+\")|said\d+x", json.dumps(value)))


@pytest.mark.slow
@hypothesis.settings(max_examples=40, derandomize=True, database=None, deadline=None)
@hypothesis.given(
    budget=st.sampled_from([500, 900, 2600]),
    habits=st.lists(st.sampled_from(HABITS), min_size=1, max_size=6),
    script=st.lists(turns, min_size=6, max_size=16),
    imported=st.sampled_from([0, 0, 0, 12, 40]),
)
def test_whatever_leaves_was_summarised_or_is_reported(budget, habits, script, imported):
    chat = Chat(budget, summariser := Summariser(habits))
    chat.messages += [user(f"said{100 + n}x " + "so " * 100) for n in range(imported)]
    said, ids = list(chat.messages), set()
    for number, turn in enumerate(script):
        ids |= (new := {f"K-{number * 100 + n}" for n in range(turn["ids"])})
        text = " ".join([f"said{number}x", *sorted(new), "so " * turn["words"]])
        text += f" Fetch {turn['fetches']}" * bool(turn["fetches"])
        said.append(message := user(text, *[IMAGE] * turn["image"]))
        covered_before = summariser.covered_by(chat.messages)
        run = chat.say(message)

        replies = [
            each.get("response") for each in chat.server.traffic if "tools" in each["request"]
        ]
        everything = labels_in([said, replies, [each.events for each in chat.runs]])
        reported = chat.noted("dropped") + chat.noted("shortened")
        covered = summariser.covered_by(run.messages)
        assert everything <= labels_in([run.messages, reported]) | covered
        assert covered >= covered_before  # The earlier summary stays.
        assert all(x in run.messages or x in reported for x in said if IMAGE in [*x["content"]])
        assert ids <= {*chat.window.facts_in(run.messages), *chat.noted("facts_dropped", "facts")}
        assert run.messages[0] == RULES and max(chat.sizes(), default=0) <= budget

    chat.summarise = Summariser(["blank"])
    chat.summarise.stands_for = summariser.stands_for
    assert chat.say(user("Hello?")).stop_reason == "answered"  # No history is stuck for good.
