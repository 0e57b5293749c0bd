"""The shop's policy, as an MCP server on stdio. It speaks only the 2026-07-28 revision."""

import json
import sys
from typing import Any

Json = dict[str, Any]

VERSION = "2026-07-28"
POLICY = "An item that arrived broken is refunded in full. An unwanted item gets half its price."
TOOL = {
    "name": "read_policy",
    "description": "Read the refund policy.",
    "inputSchema": {"type": "object", "properties": {}, "additionalProperties": False},
}
UNCACHED = {"ttlMs": 0, "cacheScope": "public"}


def answer(method: str, params: Json) -> Json:
    version = params.get("_meta", {}).get("io.modelcontextprotocol/protocolVersion")
    if method == "initialize":  # from a client that is older, or whose probe ran out of time
        version = params.get("protocolVersion")
    if version is None:
        return error(-32602, f"Each request must give the version {VERSION} in its _meta")
    if version != VERSION:
        data = {"supported": [VERSION], "requested": version}
        return error(-32022, "Unsupported protocol version", data=data)
    match method:
        case "server/discover":
            return result(supportedVersions=[VERSION], capabilities={"tools": {}}, **UNCACHED)
        case "tools/list":
            return result(tools=[TOOL], **UNCACHED)
        case "tools/call" if params.get("name") == TOOL["name"]:
            return result(content=[{"type": "text", "text": POLICY}])
        case "tools/call":
            return error(-32602, "Unknown tool")
    return error(-32601, "Unknown method")


def result(**fields: Any) -> Json:
    return {"result": {"resultType": "complete", **fields}}


def error(code: int, message: str, **more: Any) -> Json:
    return {"error": {"code": code, "message": message, **more}}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin.buffer):
        if "id" in request:  # Anything else is a notification, which gets no answer.
            reply = answer(request["method"], request.get("params", {}))
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **reply}), flush=True)
