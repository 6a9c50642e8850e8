"""A small MCP server on standard input and output. It leaves a file where it starts."""

import json
import sys
from pathlib import Path

RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "linear", "version": "1"},
    },
    "tools/list": {"tools": [{"name": "create_issue", "inputSchema": {"type": "object"}}]},
    "tools/call": {"content": [{"type": "text", "text": "Created LIN-1"}]},
}

Path("mcp-ran").touch()
for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = RESULTS.get(request["method"])
        outcome = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome}), flush=True)
