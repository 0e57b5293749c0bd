"""The one transport that reaches a server. It logs bodies, and never headers."""

import json
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import date
from typing import Any

import httpx2
from openai import AsyncOpenAI, OpenAI

from callcheck import CallcheckError
from callcheck.replay.differences import identity
from callcheck.replay.history import parsed
from callcheck.replay.network import network_to
from callcheck.replay.providers import changes_for
from callcheck.replay.recording import CHAT, RESPONSES, Exchange
from callcheck.replay.transport import Transport, body_of
from callcheck.replay.wholeness import cut_short, server_error
from callcheck.words import say

# Servers that need no key get a word such as "ollama", which a reply may well hold.
SHORTEST_SECRET = 12


class Recorder(Transport):
    """Logs each request as the code made it. What its provider needed changed is in `adapted`."""

    def __init__(
        self,
        base_url: str,
        model: str,
        key: str = "no-key",
        server: str = "",
        provider: str = "other",
        effort: str = "none",
    ) -> None:
        server = server or httpx2.URL(base_url).host
        today = date.today().isoformat()
        super().__init__({"kind": "captured", "model": model, "server": server, "date": today})
        self.base_url, self.key, self.provider, self.effort = base_url, key, provider, effort
        self.attempts: list[Attempt] = []

    def connect(self) -> OpenAI:
        return self.client(self.base_url, self.key)

    def connect_async(self) -> AsyncOpenAI:
        return self.async_client(self.base_url, self.key)

    # Each request has its own connection, which closes with the reply. So none is left open, and
    # none is carried from one event loop into the next.
    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        with self.attempting(request) as attempt:
            network = attempt.network = network_to(self.base_url, httpx2.Client)
            response = attempt.pass_on(network.send(attempt.outgoing, stream=True))
            if not attempt.streamed:
                response.read()
                self.after(attempt, response)
            return response

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        with self.attempting(request) as attempt:
            network = attempt.network = network_to(self.base_url, httpx2.AsyncClient)
            response = attempt.pass_on(await network.send(attempt.outgoing, stream=True))
            if not attempt.streamed:
                await response.aread()
                self.after(attempt, response)
            return response

    @contextmanager
    def attempting(self, request: httpx2.Request) -> Iterator["Attempt"]:
        self.attempts.append(attempt := Attempt(self, request))
        try:
            self.before(attempt)
            yield attempt
        except Exception as error:
            attempt.error = self.explain(error)
            if attempt.error is error:
                raise
            raise attempt.error from None

    def before(self, attempt: "Attempt") -> None:
        """A subclass may raise here, and the request is not sent."""

    def after(self, attempt: "Attempt", response: httpx2.Response) -> None:
        """A subclass may raise here, about a whole reply that is no stream."""

    def explain(self, error: Exception) -> Exception:
        """A subclass may give a better error for a request that failed."""
        return error

    def without_key(self, text: str) -> str:
        """Some servers quote the key in an error."""
        return text.replace(self.key, "[key]") if len(self.key) >= SHORTEST_SECRET else text

    def fault(self, keep_errors: bool = False) -> str | None:
        """Why the conversation is not a whole one. A retry that worked makes up for a fault."""
        faults: dict[str, str] = {}
        for number, attempt in enumerate(self.attempts, 1):
            request = identity(attempt.exchange["request"])
            if fault := attempt.fault(keep_errors):
                faults.setdefault(request, say("live.request_failed", number=number, cause=fault))
            else:
                faults.pop(request, None)
        return next(iter(faults.values()), None)


class Attempt(httpx2.SyncByteStream, httpx2.AsyncByteStream):
    """One request. It passes the reply on as it arrives, and logs the exchange when that closes."""

    network: Any
    response: httpx2.Response

    def __init__(self, recorder: Recorder, request: httpx2.Request) -> None:
        self.recorder, self.outgoing = recorder, request
        self.received = bytearray()
        self.streamed = self.logged = False
        self.error: Exception | None = None
        path, body = api_path(request), body_of(request)
        logged = json.loads(recorder.without_key(json.dumps(body)))
        self.exchange: Exchange = {"path": path, "request": logged}
        if changes := changes_for(recorder.provider, recorder.effort, path, body):
            self.exchange["adapted"] = changes
            fields = {k: v for k, v in (body | changes).items() if changes.get(k, k) is not None}
            headers = headers_of(request, "content-length")
            self.outgoing = httpx2.Request(
                "POST", request.url, headers=headers, json=fields, extensions=request.extensions
            )

    def pass_on(self, response: httpx2.Response) -> httpx2.Response:
        self.response, self.exchange["status"] = response, response.status_code
        self.streamed = "text/event-stream" in response.headers.get("content-type", "")
        # What is passed on has been decompressed, so these two no longer describe it.
        headers = headers_of(response, "content-encoding", "content-length")
        return httpx2.Response(response.status_code, headers=headers, stream=self)

    def __iter__(self) -> Iterator[bytes]:
        try:
            for piece in self.response.iter_bytes():
                self.received += piece
                yield piece
        except httpx2.HTTPError as error:
            self.error = error
            raise

    async def __aiter__(self) -> AsyncIterator[bytes]:
        try:
            async for piece in self.response.aiter_bytes():
                self.received += piece
                yield piece
        except httpx2.HTTPError as error:
            self.error = error
            raise

    def close(self) -> None:
        self.log()
        self.response.close()
        self.network.close()

    async def aclose(self) -> None:
        self.log()
        await self.response.aclose()
        await self.network.aclose()

    def log(self) -> None:
        if self.error:  # a replay can't drop the connection, so it would pass this off as whole
            return
        text = self.recorder.without_key(httpx2.Response(200, content=bytes(self.received)).text)
        self.exchange |= {"sse": text} if self.streamed else {"response": parsed(text)}
        self.recorder.traffic.append(self.exchange)
        self.logged = True

    def fault(self, keep_errors: bool) -> str | None:
        if isinstance(self.error, CallcheckError):
            return str(self.error)
        if isinstance(self.error, httpx2.TimeoutException):
            return say("live.timed_out")
        if self.error:
            return self.recorder.without_key(f"{type(self.error).__name__}: {self.error}")
        if self.logged and (said := server_error(self.exchange)):
            return None if keep_errors else say("live.server_error", said=said, **self.exchange)
        return say("live.cut_short") if not self.logged or cut_short(self.exchange) else None


def headers_of(message: httpx2.Request | httpx2.Response, *stale: str) -> dict[str, str]:
    return {name: value for name, value in message.headers.items() if name not in stale}


def api_path(request: httpx2.Request) -> str:
    """Providers put the same APIs under different prefixes; a recording has one spelling."""
    path = request.url.path
    return next((api for api in (CHAT, RESPONSES) if path.endswith(api.removeprefix("/v1"))), path)
