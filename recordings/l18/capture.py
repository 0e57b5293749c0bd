"""Lesson 18 opens on a model that is asked twice about one refund."""

from functools import partial

from openai import AsyncOpenAI

from lessons.worlds.refunds import COMPLAINT, Bank, refund_tool
from solution.l09_guardrails import Limits
from solution.l16_agent import Agent
from tools.capture import Studio

GO_AHEAD = {"role": "user", "content": "The refund was approved. Go ahead."}


async def asks_again(client: AsyncOpenAI, model: str) -> bool:
    bank = Bank()
    agent = partial(Agent, client, model, temperature=1, max_tokens=80)
    one_step, two_steps = Limits(steps=1, seconds=900), Limits(steps=2, seconds=900)
    asking = agent([refund_tool(bank, needs_approval=True)], limits=one_step)
    paused = await asking.run(COMPLAINT)
    if paused.turn is None:
        return False
    again = await agent([refund_tool(bank)], limits=one_step).run([*paused.messages, GO_AHEAD])
    if len(bank.payments) != 1:
        return False

    # The run as the lesson resumes it: the call that was approved, and then the answer.
    await agent([refund_tool(bank)], limits=one_step).carry_on(paused)
    if len(bank.payments) != 2 or bank.payments[0] == bank.payments[1]:
        return False
    await agent([refund_tool(bank)], limits=one_step).run(again.messages)
    await agent([refund_tool(bank)], limits=two_steps).carry_on(paused)
    return True


def capture(studio: Studio) -> None:
    note = "Told that its refund was approved, and asked again, the model names another amount."
    studio.capture("asks_again", asks_again, until=bool, tries=6, note=note)
