"""A bank, a scripted model that pays through it, and a clock that the test sets."""

import asyncio
from dataclasses import dataclass, field

from callcheck.clock import now
from callcheck.replay import Script, chat_reply, tool_call
from solution import Agent, Limits, tool

HOUR = 3600
DONE = chat_reply("Done.")


def user(text):
    return {"role": "user", "content": text}


def paying(*amounts, to="Bo"):
    calls = [tool_call("pay", {"to": to, "amount": x}, f"c{n}") for n, x in enumerate(amounts)]
    return chat_reply(calls=calls)


def statuses(run):
    return [event["status"] for event in run.events if event["kind"] == "result"]


def requests_of(script):
    return [exchange["request"] for exchange in script.traffic]


@dataclass
class Clock:
    now: float = 0.0

    def __call__(self):
        return self.now


@dataclass
class Bank:
    """It pays at once. Then it takes `seconds`, and raises the next of its `errors`, if any."""

    errors: list = field(default_factory=list)
    seconds: float = 0
    paid: list = field(default_factory=list)

    async def pay(self, to: str, amount: float) -> str:
        """Send money."""
        self.paid.append(amount)
        await asyncio.sleep(self.seconds)
        if self.errors:
            raise self.errors.pop(0)
        return "paid"


def agent_for(tools, *replies, **options):
    """Its requests are in `requests_of(agent.script)`."""
    script = Script(*replies)
    client = script.async_client().with_options(max_retries=0)
    agent = Agent(client, "scripted", tools, **{"limits": Limits(clock=now), **options})
    agent.script = script
    return agent


def payer(bank, *replies, **settings):
    return agent_for([tool(bank.pay, **settings)], *replies)
