"""A scripted model on loopback, so that the real Claude Code runs without an account.

It speaks the Anthropic Messages API. Everything but the model's words is real: the agent's
process, its tools, its permission checks and its transcript. Like the real service, it refuses
a malformed history (see `request_rules`), and keeps the reasons in `refusals`. Unlike that
service, it accepts any model name.

A turn whose prompt contains a key of `scripts` gets that key's replies in order, one for each
call of the model. A reply is a list of blocks, or an HTTP failure:

    [{"thinking": "hm"}, {"text": "a few words", "delay": 0.02}]   seconds a word
    [{"text": ["first half ", threading.Event(), "second half"]}]  pauses until the event is set
    [{"tool": "Bash", "input": {"command": "ls"}}]
    [{"text": "full", "input_tokens": 170000}]                     the usage to report
    [{"text": "half", "stop_reason": "max_tokens"}]                why the reply ends
    [{"text": "hi", "model": "claude-opus-5"}]                     the model that answers
    {"status": 400, "message": "prompt is too long"}               fails every time
    {"status": 529, "times": 2}                                    fails twice, then steps aside
    {"silent_until": threading.Event()}                            sends nothing, then hangs up

A request that offers no tools, as for a title, is a one-shot call. It gets the reply of the first
key of `one_shot_replies` that it contains anywhere, and is kept in `one_shots`.
"""

import json
import os
import sys
import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, Self

from paddock_jupyter.testing import request_rules
from paddock_jupyter.testing.messages_api import Json, error_body, message, stream_events

Reply = list[Json] | Json

_WINDOWS_VARIABLES = ("SYSTEMROOT", "WINDIR", "COMSPEC", "PATHEXT")


@dataclass
class ModelRequest:
    """One call of the model. `began` and `ended` are in seconds since 1970."""

    body: Json
    began: float = field(default_factory=time.time)
    ended: float | None = None


class ScriptedModel(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_address[1]}"
        self.scripts: dict[str, list[Reply]] = {}
        self.otherwise: list[Reply] = [[{"text": "ok"}]]
        self.requests: list[ModelRequest] = []
        self.one_shot_replies: dict[str, Reply] = {}
        self.one_shots: list[ModelRequest] = []
        self.refusals: list[str] = []
        # These go with every streamed reply. A service reports an account's limits this way.
        self.reply_headers: dict[str, str] = {}

    def __enter__(self) -> Self:
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self.shutdown()
        self.server_close()

    def clean_env(self, home: Path) -> dict[str, str]:
        """A whole environment, built from nothing, in which an agent reaches only this model."""
        temp = home / "tmp"
        temp.mkdir(parents=True, exist_ok=True)
        windows: dict[str, str] = {}
        if sys.platform == "win32":
            # Without SYSTEMROOT a program cannot open a socket, and HOME means nothing there.
            windows = {name: os.environ[name] for name in _WINDOWS_VARIABLES if name in os.environ}
            windows |= dict.fromkeys(("USERPROFILE", "APPDATA", "LOCALAPPDATA"), str(home))
            windows |= dict.fromkeys(("TEMP", "TMP"), str(temp))
        return {
            **windows,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.defpath}",
            "HOME": str(home),
            "TMPDIR": str(temp),
            "LANG": "C.UTF-8",
            "ANTHROPIC_BASE_URL": self.url,
            "ANTHROPIC_API_KEY": "scripted",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def reply_to(self, messages: list[Json]) -> Reply:
        """The newest prompt picks the script, and the tool calls since then pick the step."""
        step = 0
        for turn in reversed(messages):
            blocks = request_rules.blocks_of(turn)
            if turn["role"] == "assistant":
                if not any(block["type"] == "tool_use" for block in blocks):
                    break
                step += 1
            elif turn["role"] == "user":
                said = " ".join(block.get("text", "") for block in blocks)
                # Ignore a prompt that was interrupted, and earlier ones that Paddock quotes as
                # history.
                said = said.rpartition("[Request interrupted")[2].rpartition("</history>")[2]
                if found := [key for key in list(self.scripts) if key in said]:
                    return _take(self.scripts[max(found, key=said.rfind)], step)
        return _take(self.otherwise, step)

    def reply_to_one_shot(self, body: Json) -> Reply:
        said = json.dumps(body, ensure_ascii=False)
        replies = (reply for key, reply in list(self.one_shot_replies.items()) if key in said)
        return next(replies, {"status": 402, "message": "no reply is scripted for this"})

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a stopped agent hangs up
            super().handle_error(request, client_address)


def _take(replies: list[Reply], step: int) -> Reply:
    if step >= len(replies):
        return [{"text": "done"}]
    reply = replies[step]
    if isinstance(reply, dict) and "times" in reply:
        reply["times"] -= 1
        if reply["times"] == 0:
            del replies[step]
    return reply


class Handler(BaseHTTPRequestHandler):
    server: ScriptedModel
    disable_nagle_algorithm = True

    def log_message(self, format: str, *args: Any) -> None:
        pass

    def do_HEAD(self) -> None:
        self.send_response(200)
        self.end_headers()

    def do_POST(self) -> None:
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        route = self.path.partition("?")[0]
        if route.endswith("/v1/messages/count_tokens"):
            self._json(200, {"input_tokens": len(json.dumps(body)) // 4})
        elif route.endswith("/v1/messages"):
            request = ModelRequest(body)
            if refusal := request_rules.why_refused(body):
                self.server.refusals.append(refusal)
                self._json(400, error_body(400, refusal))
            elif body.get("tools"):
                self.server.requests.append(request)
                self._answer(body, self.server.reply_to(body["messages"]))
            else:
                self.server.one_shots.append(request)
                self._answer(body, self.server.reply_to_one_shot(body))
            request.ended = time.time()
        else:
            self._json(404, error_body(404, "no such route"))

    def _answer(self, request: Json, reply: Reply) -> None:
        if isinstance(reply, dict) and "silent_until" in reply:
            reply["silent_until"].wait()
        elif isinstance(reply, dict):
            status = reply["status"]
            self._json(status, error_body(status, reply.get("message", "scripted failure")))
        else:
            signature = request_rules.signature(request, len(request["messages"]))
            model = next((block["model"] for block in reply if "model" in block), request["model"])
            if request.get("stream"):
                self._stream(stream_events(model, reply, signature))
            else:
                self._json(200, message(model, reply, signature))

    def _stream(self, events: Iterable[Json]) -> None:
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        for name, value in self.server.reply_headers.items():
            self.send_header(name, value)
        self.end_headers()
        for event in events:
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _json(self, status: int, value: Json) -> None:
        data = json.dumps(value).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
