"""A tiny MCP server on standard input and output. A client starts it with `command(NAME)`.

Its one tool is `lookup`, with no arguments. Its markers are NAME-instructions, NAME-tool and
NAME-result. It imports nothing of the project's, so that it starts at once.
"""

import json
import sys


def command(name):
    return [sys.executable, "-I", "-S", __file__, name]


def result_of(request, name):
    match request["method"]:
        case "initialize":
            return {
                "protocolVersion": request["params"]["protocolVersion"],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": name, "version": "1"},
                "instructions": f"MARK-{name}-instructions-END",
            }
        case "tools/list":
            tool = {"name": "lookup", "description": f"MARK-{name}-tool-END"}
            return {"tools": [{**tool, "inputSchema": {"type": "object", "properties": {}}}]}
        case "tools/call":
            return {"content": [{"type": "text", "text": f"MARK-{name}-result-END"}]}
        case "ping":
            return {}
    return None


def serve(name):
    for request in map(json.loads, sys.stdin):
        if "id" not in request:
            continue
        result = result_of(request, name)
        unknown = {"error": {"code": -32601, "message": "Method not found"}}
        answer = unknown if result is None else {"result": result}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)


if __name__ == "__main__":
    serve(sys.argv[1])
