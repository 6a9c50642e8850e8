"""The real Codex behind a relay that adds what a newer version of Codex might send.

Usage: newer_codex.py REAL_PROGRAM [its arguments]
"""

import json
import subprocess
import sys

codex = subprocess.Popen(sys.argv[1:], stdout=subprocess.PIPE)


def write(message):
    print(json.dumps(message), flush=True)


for line in codex.stdout:
    message = json.loads(line)
    method = message.get("method")
    params = message.get("params", {})
    unknown_item = {"type": "teleport", "id": "teleport-1"}
    if method == "item/agentMessage/delta":
        ids = {"threadId": params["threadId"], "turnId": params["turnId"]}
        write({"method": "item/hologram", "params": ids})
        write({"method": "item/started", "params": ids | {"item": unknown_item}})
        write({"method": "item/completed", "params": ids | {"item": unknown_item}})
        write({"method": "thread/tokenUsage/updated", "params": ids | {"tokenUsage": "lots"}})
    if method == "turn/completed":
        params["turn"]["items"].append(unknown_item)
    for part in (params, params.get("item", {}), message.get("result", {})):
        part["newField"] = 1
    write(message)
