"""Edit here and completion, as Lab asks for them."""

import json
from contextlib import contextmanager, suppress
from uuid import uuid4

import psutil


def scripted(model, reply):
    """Returns a word, unlike any other, that gets this reply wherever a request holds it."""
    word = f"w{uuid4().hex[:10]}"
    model.one_shot_replies[word] = reply
    return word


def sent_with(model, word):
    """The requests that held the word, as the engine sent them."""
    bodies = [request.body.get("raw", request.body) for request in list(model.one_shots)]
    return [body for body in bodies if word in json.dumps(body)]


def request_bytes(body):
    return len(json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode())


def responders(server):
    """The processes that answer edits and completions."""

    def is_responder(process):
        with suppress(psutil.Error):
            command = " ".join(process.cmdline())
            return "--no-session-persistence" in command or "model_catalog_json" in command
        return False

    return list(filter(is_responder, server.engines("claude") + server.engines("codex")))


class Assist:
    def __init__(self, server, engine, path=None):
        self.server = server
        self.target = {"engine": engine, "path": path}

    def warm(self, purpose="edit"):
        return self.server.json("POST", "panel/assist/warm", {**self.target, "purpose": purpose})

    def post(self, route, **fields):
        return self.server.http.post(f"panel/assist/{route}", json=self.target | fields)

    @contextmanager
    def stream(self, route, **fields):
        """Yields the lines as they come. Leaving the block hangs up."""
        body = self.target | fields
        with self.server.http.stream("POST", f"panel/assist/{route}", json=body) as response:
            assert response.status_code == 200, response.read()
            yield map(json.loads, response.iter_lines())

    def edit(self, *instructions, **fields):
        """Returns the last line."""
        with self.stream("edit", instructions=instructions, **fields) as lines:
            return list(lines)[-1]

    def complete(self, before, **fields):
        with self.stream("complete", before=before, **fields) as lines:
            return list(lines)[-1]
