"""A model server on this machine, for tests of the live route."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from callcheck.replay import Live
from callcheck.replay.transport import http_response

KEY = "sk-not-a-real-key-0123456789"


@pytest.fixture
def settings(monkeypatch):
    """Sets the live switch and its settings, and gives what `Live` makes of them."""

    def use(**values):
        defaults = {"LIVE": "1", "BASE_URL": "http://127.0.0.1:1/v1", "MODEL": "m", "API_KEY": KEY}
        unset = dict.fromkeys(("MAX_REQUESTS", "PROVIDER", "EFFORT", "TIMEOUT"), "")
        for name, value in (defaults | unset | values).items():
            monkeypatch.setenv(f"CALLCHECK_{name}", value)
        monkeypatch.setenv("OPENAI_API_KEY", "sk-for-another-provider")
        return Live.from_environment()

    return use


@contextmanager
def serving(*replies):
    """Serve `replies` in order, repeating the last. Yields the base URL and the requests seen.

    A reply may be a function of the path and the body. One with "drop" loses its connection early.
    """
    seen = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            reply = replies[min(len(seen), len(replies) - 1)]
            seen.append({"path": self.path, "key": self.headers["authorization"], "body": body})
            reply = reply(self.path, body) if callable(reply) else reply
            response = http_response({"status": 200, **reply})
            self.send_response(response.status_code)
            for name, value in response.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(response.content[: -20 if reply.get("drop") else None])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/v1", seen
        finally:
            server.shutdown()
