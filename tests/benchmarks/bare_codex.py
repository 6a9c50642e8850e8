"""The floor: for each prompt on standard input, prints Codex's milliseconds to a first token."""

import json
import subprocess
import sys
import time

from codex_cli_bin import bundled_codex_path

pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
codex = subprocess.Popen([bundled_codex_path(), "app-server"], text=True, **pipes)


def send(method, **params):
    print(json.dumps({"id": method, "method": method, "params": params}), file=codex.stdin)
    codex.stdin.flush()


def wait_for(name):
    messages = map(json.loads, codex.stdout)
    return next(one for one in messages if name in (one.get("id"), one.get("method")))


send("initialize", clientInfo={"name": "a", "version": "1"}, capabilities={"experimentalApi": True})
wait_for("initialize")
# By this the scripted model tells a turn from a request for a title.
tool = {"type": "function", "name": "a", "description": "", "inputSchema": {"type": "object"}}
tools = [{"type": "namespace", "name": "paddock", "description": "", "tools": [tool]}]
config = {"features.code_mode.direct_only_tool_namespaces": ["paddock"]}
send("thread/start", dynamicTools=tools, config=config)
thread_id = wait_for("thread/start")["result"]["thread"]["id"]
for prompt in sys.stdin:
    began = time.perf_counter()
    send("turn/start", threadId=thread_id, input=[{"type": "text", "text": prompt}])
    wait_for("item/agentMessage/delta")
    first = time.perf_counter()
    wait_for("turn/completed")
    print((first - began) * 1000, flush=True)
codex.communicate()
