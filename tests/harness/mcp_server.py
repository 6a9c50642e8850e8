"""A small MCP server. As a program it speaks on standard input and output, and leaves a file."""

import json
import os
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

TOOL = {"name": "create_issue", "description": "Files a ticket.", "inputSchema": {"type": "object"}}
RESULTS = {
    "initialize": {
        "protocolVersion": "2025-06-18",
        "capabilities": {"tools": {}},
        "serverInfo": {"name": "linear", "version": "1"},
    },
    "tools/list": {"tools": [TOOL]},
    "tools/call": {"content": [{"type": "text", "text": "Created LIN-1"}]},
}


def answer(request):
    result = RESULTS.get(request["method"])
    outcome = {"result": result} if result else {"error": {"code": -32601, "message": "no"}}
    return json.dumps({"jsonrpc": "2.0", "id": request["id"], **outcome})


@contextmanager
def over_http(key):
    """Gives its address. It serves only those who send the key."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            body = answer(request).encode() if "id" in request else b""
            is_known = self.headers["X-Key"] == key
            self.send_response((200 if body else 202) if is_known else 403)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body) * is_known))
            self.end_headers()
            self.wfile.write(body * is_known)

        def do_GET(self):
            self.send_error(405)

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/mcp"
        server.shutdown()


if __name__ == "__main__":
    Path("mcp-ran").touch()
    if "--needs-key" in sys.argv and os.environ["KEY"] != "right-secret":
        sys.exit(f"The key {os.environ['KEY']} is wrong")
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(answer(request), flush=True)
