"""What lesson 20's example tests and hidden tests are built from."""

from copy import deepcopy
from numbers import Real

QUESTION = "I need 3 units of A17."
STEPS = [
    {"kind": "call", "id": "c1", "name": "get_stock", "arguments": {"warehouse": "HZ"}},
    {"kind": "result", "call_id": "c1", "status": "ok", "available": 4},
]
RIGHT, WRONG = "HZ has 4 units.", "HZ has 9 units."


def log(answer):
    return [*deepcopy(STEPS), {"kind": "final", "content": answer}]


class Replying:
    """A `consult`. `reply` is its text, an exception to raise, or a function of the messages."""

    def __init__(self, reply, shown=None):
        self.reply, self.shown, self.asked = reply, shown or repr(reply), []

    async def __call__(self, messages):
        self.asked.append(deepcopy(messages))
        reply = self.reply(messages) if callable(self.reply) else self.reply
        if isinstance(reply, BaseException):
            raise reply
        return reply

    def __repr__(self):
        return f"<replies {self.shown}>"


def by_order(code, question, events, one, other, replies):
    """It gives the first reply when `one` is shown as A, and the second when it is B."""
    straight = code.to_compare(question, events, one, other)
    shown = f"{replies[0]!r}, or {replies[1]!r} if swapped"
    return Replying(lambda messages: replies[messages != straight], shown)


def expect_number(call, expected):
    is_number = isinstance(call.value, Real) and not isinstance(call.value, bool)
    close = is_number and abs(call.value - expected) < 1e-9
    call.expect(close, "number", number=round(float(expected), 10))


def expect_tally(code, call, *counts):
    wanted = code.Tally(*counts)
    is_tally = isinstance(call.value, code.Tally) and {*map(type, call.value)} == {int}
    call.expect(is_tally and call.value == wanted, "tally", tally=wanted)
