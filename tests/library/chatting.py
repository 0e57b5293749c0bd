"""A chat under a `Window`, with a scripted model that summarises as it is told to."""

import re

from callcheck.clock import now, run_virtually
from callcheck.replay import Script, chat_reply, tool_call
from solution import Agent, Limits, Window, tool

RULES = {"role": "system", "content": "You are a helpdesk."}
IMAGE = {"type": "image_url", "image_url": {"url": "data:image/png;base64," + "iVBORw0K" * 17_000}}


async def fetch(label: str, words: int) -> str:
    """Fetch a page."""
    return f"{label}result" + " lorem" * words


def user(text, *attachments):
    content = [{"type": "text", "text": text}, *attachments] if attachments else text
    return {"role": "user", "content": content}


def is_for_summary(request):
    return "tools" not in request


class Chat:
    """`summarise` takes a request for a summary, and gives the reply."""

    def __init__(self, budget, summarise, **options):
        self.summarise, self.messages, self.runs, self.turns = summarise, [RULES], [], 0
        self.window, self.server = Window(budget), Script(self.reply)
        client = self.server.async_client().with_options(max_retries=0)
        settings = {"limits": Limits(tokens=10**9, clock=now), "prepare": self.window, **options}
        self.agent = Agent(client, "scripted", [tool(fetch, reads_only=True)], **settings)

    def reply(self, request):
        if is_for_summary(request):
            return self.summarise(request)
        self.turns += 1
        label, last = f"t{self.turns}x", request["messages"][-1]
        if wanted := last["role"] == "user" and re.search(r"Fetch (\d+)", str(last["content"])):
            arguments = {"label": label, "words": int(wanted[1])}
            return chat_reply(calls=[tool_call("fetch", arguments, label)])
        return chat_reply(f"{label}answer")

    def say(self, message):
        self.runs.append(run := run_virtually(self.agent.run([*self.messages, message])))
        self.messages = run.messages
        return run

    def noted(self, kind, field="messages"):
        notes = [note for run in self.runs for note in run.notes if note["kind"] == kind]
        return [each for note in notes for each in note[field]]

    def sizes(self):
        requests = [exchange["request"] for exchange in self.server.traffic]
        tools = [self.window.count(each["tools"]) if "tools" in each else 0 for each in requests]
        return [self.window.size(x["messages"]) + n for x, n in zip(requests, tools, strict=True)]
