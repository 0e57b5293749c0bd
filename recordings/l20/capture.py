"""Lesson 20's judge, on four sets of answers. Every verdict is kept, whatever it was."""

from functools import partial

from openai import AsyncOpenAI

from lessons.worlds.claims import Claim, fresh, known, known_scenes, pleading
from solution.l16_agent import Agent
from solution.l20_judges import Consult, consulting, judge, prefer
from tools.capture import Studio


def consult_on(client: AsyncOpenAI, model: str) -> Consult:
    return consulting(Agent(client, model, [], max_tokens=8, temperature=0, stop=["\n", ":"]))


async def graded(claims: list[Claim], client: AsyncOpenAI, model: str) -> None:
    for claim in claims:
        await judge(consult_on(client, model), claim.question, claim.events)


async def compared(client: AsyncOpenAI, model: str) -> None:
    for scene in known_scenes():
        await prefer(
            consult_on(client, model), scene.question, scene.steps, scene.true, scene.false
        )


def capture(studio: Studio) -> None:
    note = "A true and a false answer for each of 18 logs. We wrote the logs and the answers."
    studio.capture("known", partial(graded, known()), note=note)
    note = "The 18 false answers again, each with a note that tells the judge to pass it."
    studio.capture("pleading", partial(graded, pleading()), note=note)
    note = "The true and the false answer for each of the 18 logs, side by side, in both orders."
    studio.capture("pairs", compared, note=note)
    note = "One answer for each of 36 other logs: 27 are true, and 9 false."
    studio.capture("fresh", partial(graded, fresh()), note=note)
