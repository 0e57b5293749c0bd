"""An MCP server that lists what FOLDER/tools.json holds, and answers a call as its arguments say.

python mcp_server.py FOLDER. It notes each start and each call in FOLDER/heard.txt.
"""

import json
import sys
from pathlib import Path

FOLDER = Path(sys.argv[1])


def note(what):
    with (FOLDER / "heard.txt").open("a") as file:
        print(what, file=file)


def answer_to(request):
    if request["method"] == "server/discover":
        return {"result": {"supportedVersions": ["2026-07-28"]}}
    if request["method"] == "tools/list":
        return {"result": {"tools": json.loads((FOLDER / "tools.json").read_bytes())}}
    note(request["params"]["name"])
    arguments = request["params"]["arguments"]
    if arguments.get("die"):
        sys.exit("can't reach https://carrier.invalid/?api_key=hunter2")
    return arguments.get("answer", {"result": {"content": [{"type": "text", "text": "Done."}]}})


if __name__ == "__main__":
    note("start")
    for request in map(json.loads, sys.stdin):
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer_to(request)}), flush=True)
