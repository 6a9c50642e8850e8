import json
import re
from uuid import uuid4

from harness.waiting import until


def new_id():
    return str(uuid4())


def of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def prose(events):
    return "".join(event["text"] for event in of_type(events, "text"))


def outcomes(events):
    return [event["outcome"] for event in of_type(events, "turn_ended")]


def statuses(events):
    return [event["status"] for event in of_type(events, "tool_result")]


class Chat:
    """One chat, through the HTTP API. `settings` go with its first message."""

    def __init__(self, server, chat_id=None, folder=None, **settings):
        self.server, self.id, self.folder = server, chat_id or new_id(), folder
        self.path = f"chats/{self.id}"
        self.settings = settings

    @property
    def claude_transcript(self):
        """Claude Code's memory of the chat, until a revert or a clearing replaces it."""
        return self.server.data / "memory/claude" / self.id / f"{self.id}.jsonl"

    def try_send(self, text, **fields):
        body = {"id": new_id(), "text": text, **self.settings, **fields}
        response = self.server.http.post(f"{self.path}/messages", json=body)
        if response.is_success:
            self.settings = {}
        return response

    def send(self, text, **fields):
        response = self.try_send(text, **fields)
        assert response.status_code == 200, response.text
        return response.json()

    def ask(self, text, **fields):
        """Sends, and returns the events from there until the chat is idle."""
        before = self.server.http.get(self.path).json().get("seq", 0)
        self.send(text, **fields)
        return self.settle(after=before)

    def get(self):
        return self.server.json("GET", self.path)

    def change(self, **settings):
        return self.server.json("PATCH", self.path, settings)

    def stop(self):
        return self.server.json("POST", f"{self.path}/stop")

    def do(self, action, **body):
        return self.server.json("POST", f"{self.path}/{action}", body)

    def fork(self, words=None):
        """At the message that holds the words, or whole."""
        body = {"message_id": self.message_id(words)} if words else {}
        return Chat(self.server, self.do("fork", **body)["id"], self.folder)

    def revert(self, words):
        return self.do("revert", message_id=self.message_id(words))

    def compact(self):
        before = self.get()["seq"]
        self.do("compact")
        return self.settle(after=before)

    def message_id(self, words):
        """Of the last message, the user's or the agent's, that holds the words."""
        texts = {}
        for event in self.events():
            if event["type"] in ("user_message", "steering_message", "text"):
                texts[event["message_id"]] = texts.get(event["message_id"], "") + event["text"]
        return [message_id for message_id, text in texts.items() if words in text][-1]

    def exchange(self, *names):
        """A turn for each name, in which the user says "asked-NAME" and the agent "said-NAME"."""
        for name in names:
            prompt = self.server.model.script([{"text": f"said-{name}"}])
            assert outcomes(self.ask(f"asked-{name} {prompt}")) == ["completed"]

    def next_request(self):
        """What the model is sent with one more message, as text."""
        prompt = self.server.model.script([{"text": "ok"}])
        events = self.ask(prompt)
        assert (outcomes(events), of_type(events, "marker")) == (["completed"], [])
        return self.server.model.heard(prompt)

    def knows(self):
        """The exchanges' words that the agent has in mind, in order."""
        return " ".join(re.findall(r"(?:asked|said)-\w+", self.next_request()))

    def events(self, **query):
        response = self.server.http.get(f"{self.path}/events", params=query)
        assert response.status_code == 200, response.text
        return [json.loads(line) for line in response.content.splitlines()]

    def settle(self, after=0):
        return self.events(after=after, follow=1)

    def wait_for_text(self, words):
        until(lambda: words in prose(self.events()))

    def request(self):
        """Waits for an approval or a question, and returns its event."""
        pending = until(lambda: self.get()["pending"])[0]
        opened = of_type(self.events(), "request_opened")
        return next(event for event in opened if event["request_id"] == pending["id"])

    def answer(self, decision, **fields):
        path = f"{self.path}/requests/{self.request()['request_id']}"
        return self.server.json("POST", path, {"decision": decision, **fields})
