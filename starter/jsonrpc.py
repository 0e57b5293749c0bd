"""Given. A child process that speaks JSON-RPC, one message a line, as MCP servers do on stdio."""

import asyncio
import json
import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from itertools import count
from shutil import which
from typing import Any, Generic, Protocol, TypeVar

from .replies import Json

Ready = TypeVar("Ready")

BAD_PARAMS, INTERNAL_ERROR = -32602, -32603  # two of JSON-RPC's error codes
LONGEST_LINE = 16_000_000  # bytes
GRACE = 2.0  # seconds for a server to end, each time that it is asked to
# All that a server inherits. The rest of your environment has your keys in it.
INHERITED = (
    *("PATH", "HOME", "USER", "LANG", "TMPDIR"),
    *("SYSTEMROOT", "PATHEXT", "COMSPEC", "USERPROFILE", "APPDATA", "LOCALAPPDATA", "TEMP"),
)


class ServerError(Exception):
    """The server answered with an error, or with something that we can't use."""

    def __init__(self, message: str, code: Any = None, data: Any = None) -> None:
        super().__init__(message)
        self.code, self.data = code, data


class Channel(Protocol):
    async def request(self, method: str, params: Json) -> Json:
        """Return the result. Raise `ServerError`, or `ConnectionError` if the server has gone."""

    async def notify(self, method: str) -> None:
        """Send a message that gets no answer."""


class Pipes(asyncio.SubprocessProtocol):
    """A `Channel` to a child process. Requests may overlap: each answer has its request's id.

    asyncio's streams won't do: their `wait` misses the exit while a grandchild holds the pipes.
    """

    def __init__(self) -> None:
        self.loop, self.ids = asyncio.get_running_loop(), count(1)
        self.waiting: dict[int, asyncio.Future[Json | None]] = {}
        self.gone = ""  # why no more answers will come
        self.unread = bytearray()  # the start of a line
        self.last_words = b""  # the end of its stderr
        self.ended = self.loop.create_future()

    def write(self, message: Json) -> None:
        if self.input.get_write_buffer_size() > LONGEST_LINE:
            self.give_up("the server has stopped reading")
        if not self.gone and not self.input.is_closing():
            self.input.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")

    async def notify(self, method: str) -> None:
        self.write({"method": method})

    async def request(self, method: str, params: Json) -> Json:
        if self.gone:
            raise ConnectionError(self.epitaph())
        self.waiting[number := next(self.ids)] = self.loop.create_future()
        try:
            self.write({"id": number, "method": method, "params": params})
            answer = await self.waiting[number]
        except asyncio.CancelledError:
            if method not in ("server/discover", "initialize"):  # An older server isn't ready.
                self.write({"method": "notifications/cancelled", "params": {"requestId": number}})
            raise
        finally:
            del self.waiting[number]
        match answer:
            case {"error": dict(error)}:
                code = error.get("code") or INTERNAL_ERROR
                raise ServerError(str(error.get("message")), code, error.get("data"))
            case {"result": dict(result)}:
                return result
        raise ConnectionError(self.epitaph() if answer is None else "the answer has no result")

    def epitaph(self) -> str:
        return f"{self.gone}. {self.last_words.decode('utf-8', 'replace')}".strip()

    def give_up(self, why: str) -> None:
        self.gone = self.gone or why
        for future in self.waiting.values():
            if not future.done():
                future.set_result(None)

    def take(self, message: Any) -> None:
        match message:
            case {"method": "ping", "id": number}:  # Only older servers send requests.
                self.write({"id": number, "result": {}})
            case {"method": _, "id": number}:
                self.write({"id": number, "error": {"code": -32601, "message": "Not supported"}})
            case {"jsonrpc": "2.0", "id": number} if type(number) is int and number in self.waiting:
                if not self.waiting[number].done():
                    self.waiting[number].set_result(message)

    async def wait_for_the_end(self) -> None:
        """A killed process takes a moment to go. A cancellation is put off until then."""
        deadline, cancelled = self.loop.time() + GRACE, None
        while not self.ended.done() and self.loop.time() < deadline:
            try:
                await asyncio.wait([self.ended], timeout=deadline - self.loop.time())
            except asyncio.CancelledError as error:
                cancelled = error
        self.process.close()
        if cancelled:
            raise cancelled

    # asyncio calls the five methods below.

    def connection_made(self, transport: Any) -> None:
        self.process, self.input = transport, transport.get_pipe_transport(0)

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == 2:
            self.last_words = (self.last_words + data)[-500:]
        elif not self.gone:
            self.unread += data
            if b"\n" in data:
                *lines, self.unread = self.unread.split(b"\n")
                for line in lines:
                    with suppress(ValueError, RecursionError):  # a banner, or a stray print
                        self.take(json.loads(line.decode("utf-8-sig", "replace")))
            if len(self.unread) > LONGEST_LINE:
                self.give_up(f"the server wrote a line of over {LONGEST_LINE} bytes")

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == 1:  # If it is dying, its last words and `connection_lost` will come sooner.
            self.loop.call_later(GRACE, self.give_up, "the server has closed its output")

    def process_exited(self) -> None:
        end_family(self.process.get_pid(), by_force=True)  # A child may be holding the pipes.
        self.loop.call_later(GRACE, self.process.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self.give_up(f"the server has stopped, with status {self.process.get_returncode()}")
        self.ended.set_result(None)


@asynccontextmanager
async def spawn(command: Sequence[str], env: Mapping[str, str] = {}) -> AsyncIterator[Pipes]:
    """Start a server. However the block ends, the server and its own children end with it."""
    if isinstance(command, str) or not command:
        raise TypeError('a command is a list of words, such as ["python", "server.py"]')
    process, pipes = await asyncio.get_running_loop().subprocess_exec(
        Pipes,
        which(command[0]) or command[0],  # On Windows, "npx" is npx.cmd.
        *command[1:],
        env={name: os.environ[name] for name in INHERITED if name in os.environ} | dict(env),
        start_new_session=True,
    )

    def end(by_force: bool) -> None:
        if process.get_returncode() is None:
            end_family(process.get_pid(), by_force)

    try:
        yield pipes
    finally:
        try:
            pipes.give_up("the connection is closed")
            pipes.input.close()  # which asks it to end
            await asyncio.wait([pipes.ended], timeout=GRACE)
            end(by_force=False)
            await asyncio.wait([pipes.ended], timeout=GRACE)
        finally:  # even if those waits are cancelled
            end(by_force=True)
            await pipes.wait_for_the_end()


class Child(Generic[Ready]):
    """A server that is started when it is needed, and again if it has died since."""

    def __init__(
        self,
        command: Sequence[str],
        env: Mapping[str, str],
        prepare: Callable[[Channel], Awaitable[Ready]],
    ) -> None:
        self.command, self.env, self.prepare = command, env, prepare
        self.running: tuple[Pipes, Ready] | None = None
        self.ending, self.lock, self.closed = AsyncExitStack(), asyncio.Lock(), False

    async def ready(self) -> Ready:
        """What `prepare` made of the live process. One for which it raises is ended at once."""
        async with self.lock:
            if not self.closed and (not self.running or self.running[0].gone):
                await self.ending.aclose()
                async with AsyncExitStack() as ending:
                    pipes = await ending.enter_async_context(spawn(self.command, self.env))
                    self.running = pipes, await self.prepare(pipes)
                    if not self.closed:
                        self.ending = ending.pop_all()
            if self.closed or not self.running:
                raise ServerError("the connection is closed")
            return self.running[1]

    async def aclose(self) -> None:
        self.closed = True
        await self.ending.aclose()


def end_family(pid: int, by_force: bool) -> None:
    """A launcher such as npx runs the real server as its child, so end the whole family.

    Out of reach are a daemon, which leaves its process group, and on Windows, an orphan.
    """
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(pid)], capture_output=True)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL if by_force else signal.SIGTERM)
