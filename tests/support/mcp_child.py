"""A server that misbehaves to order: python mcp_child.py FOLDER HABIT…

It leaves a file in FOLDER that is named after its process id, and so does any child of its own.
"""

import json
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

FOLDER, HABITS = Path(sys.argv[1]), sys.argv[2:]
TOOLS = ["echo", "environment", "heard", "late", "ask"]
TOOLS += ["die", "flood", "rubbish", "long_line", "no_result", "close"]
heard, held = [], []


def send(**message):
    raw(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")


def raw(data):
    sys.stdout.buffer.write(data)
    sys.stdout.buffer.flush()


def answer(number, text):
    send(id=number, result={"content": [{"type": "text", "text": text}]})


def call(number, name, arguments):
    match name:
        case "echo":
            answer(number, arguments.get("text", ""))
            while held:
                answer(held.pop(), "late")
        case "environment":
            answer(number, json.dumps(dict(os.environ)))
        case "die":
            print("out of memory", file=sys.stderr, flush=True)
            os._exit(3)
        case "flood":
            while True:
                raw(b"y" * 999 + b"\n")
        case "rubbish":
            raw(b'Done!\n\n\xff\xfe\n[1]\nnull\n{"id": []}\n' + b"[" * 100_000 + b"\n")
            sys.stderr.write("log\n" * 100_000)
            for stray in (999, str(number), [number], True, None):
                answer(stray, "stray")
            send(method="notifications/message", params={})
            raw(b'{"jsonrpc": "2.0", "id": %d, "result": ' % number)
            raw(b'{"content": [{"type": "text", "text": "caf\xe9"}]}}\r\n')
            answer(number, "again")
        case "long_line":
            raw(b"y" * 300_000)
        case "no_result":
            send(id=number, result=None)
        case "close":
            os.close(1)
        case "late":
            held.append(number)
        case "ask":
            send(id="a", method="ping")
            send(id=number, method="roots/list")
            answer(number, json.dumps([json.loads(sys.stdin.readline()) for _ in range(2)]))
        case "heard":
            answer(number, json.dumps(heard))


def serve():
    for line in sys.stdin:
        heard.append(message := json.loads(line))
        match message:
            case {"method": "server/discover", "id": number} if "older" not in HABITS:
                send(id=number, result={"supportedVersions": ["2026-07-28"]})
            case {"method": "initialize", "id": number}:
                send(id=number, result={"protocolVersion": "2024-11-05"})
            case {"method": "tools/list", "id": number}:
                tools = [{"name": name, "inputSchema": {"type": "object"}} for name in TOOLS]
                send(id=number, result={"tools": tools})
            case {"method": "tools/call", "id": number, "params": params}:
                call(number, params["name"], params["arguments"])


def main():
    if "stubborn" in HABITS:
        signal.signal(signal.SIGTERM, lambda *_: (FOLDER / "terminated").touch())
    if "parent" in HABITS:
        child = subprocess.Popen([sys.executable, "-S", "-c", "import time; time.sleep(120)"])
        (FOLDER / f"{child.pid}.pid").touch()
    (FOLDER / f"{os.getpid()}.pid").touch()
    if "crashes" in HABITS:
        sys.exit("no such setting")
    if "pesters" in HABITS:
        while True:
            send(id="x" * 1000, method="ping")
    if "deaf" not in HABITS:
        serve()
        (FOLDER / "input closed").touch()
    if {"deaf", "stubborn"} & set(HABITS):
        time.sleep(120)


if __name__ == "__main__":
    main()
