"""Writing scripts for the model, and reading what it was sent."""

import base64
import json
import threading
from contextlib import contextmanager
from uuid import uuid4

from harness.responses_api import CONFIG, BothApis
from paddock_jupyter.testing.scripted_model import ScriptedModel


class Model(ScriptedModel):
    def __init__(self):
        super().__init__()
        self.RequestHandlerClass = BothApis
        self._pauses = []

    def clean_env(self, home):
        config = home / ".codex/config.toml"
        if not config.exists():
            config.parent.mkdir(parents=True, exist_ok=True)
            config.write_text(CONFIG.format(url=self.url))
        return super().clean_env(home) | {"SCRIPTED_API_KEY": "scripted"}

    def __exit__(self, *exception):
        for pause in self._pauses:
            pause.set()
        super().__exit__(*exception)

    @contextmanager
    def for_one_test(self):
        """Afterwards, forgets the replies that were scripted and the requests that came."""
        scripts, one_shot_replies = dict(self.scripts), dict(self.one_shot_replies)
        otherwise = self.otherwise
        yield
        self.scripts, self.one_shot_replies, self.otherwise = scripts, one_shot_replies, otherwise
        self.requests.clear()
        self.one_shots.clear()
        self.reply_headers.clear()
        # An engine may recover from a refusal silently, so a turn's outcome does not show one.
        refusals, self.refusals = self.refusals, []
        assert refusals == []

    def script(self, *replies):
        """Returns a prompt, unlike any other, that gets these replies."""
        prompt = f"prompt-{uuid4().hex[:8]}"
        self.scripts[prompt] = list(replies)
        return prompt

    def pause(self):
        """For a text's parts: the model waits there until this is set."""
        self._pauses.append(threading.Event())
        return self._pauses[-1]

    def requests_with(self, words):
        return [r for r in self.requests if words in json.dumps(r.body["messages"])]

    def heard(self, words):
        """All the messages of the latest request that holds the words, as text."""
        return json.dumps(self.requests_with(words)[-1].body["messages"], ensure_ascii=False)


def say(*parts, **options):
    return [{"text": list(parts), **options}]


def call(tool, **arguments):
    return [{"tool": tool, "input": arguments}]


def run(command, **options):
    return call("Bash", command=command, **options)


def ask(question, *labels, multiple=False):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    asked = {"question": question, "header": "Pick", "options": options, "multiSelect": multiple}
    return call("AskUserQuestion", questions=[asked])


def delegate(prompt, **options):
    arguments = {"description": "Look closer", "subagent_type": "general-purpose", **options}
    return call("Agent", prompt=prompt, **arguments)


class HangUpOnce:
    """For a text's parts: the first time, the model's connection drops there."""

    def __init__(self):
        self._done = False

    def wait(self):
        if not self._done:
            self._done = True
            raise ConnectionError


PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="
)
