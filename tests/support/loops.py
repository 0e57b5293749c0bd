"""The reference's loops, each behind one signature."""

from solution.l04_chat_tools import round_trip
from solution.l07_retry_and_fallback import get_answer
from solution.l08_agent_loop import run_agent
from solution.l09_guardrails import run_guarded

PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Hmm."}]},
    {"type": "text", "text": "It is "},
    {"type": "text", "text": "42."},
]
LOOPS = {
    "l04": lambda client, tools, **_: round_trip(client, "m", hello(), tools),
    "l07": lambda client, tools, **more: get_answer(client, "m", hello(), tools, 2, **more),
    "l08": lambda client, tools, **more: run_agent(client, "m", hello(), tools, 3, **more),
    "l09": lambda client, tools, **more: run_guarded(client, "m", hello(), tools, **more).answer,
}


def hello():
    return [{"role": "user", "content": "Hello."}]
