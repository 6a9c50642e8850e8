"""Random work on both engines, while the server or an engine is killed at random moments."""

import json
import random
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress

import httpx
import psutil
import pytest

from harness.chat import Chat, new_id, of_type
from harness.scripts import call, run, say
from harness.viewer import Viewer
from harness.waiting import is_alive, until
from paddock_jupyter.chats.cuts import conversation
from paddock_jupyter.protocol.events import parse_event

CHATS_AT_ONCE = 3


class User:
    """Does one random thing after another. `acknowledged` has the messages' texts, by chat."""

    def __init__(self, server, chance):
        self.server, self.chance = server, chance
        self.chats, self.acknowledged, self.done = [], {}, Counter()
        self.viewers = [Viewer(server), Viewer(server)]
        self.errors = []

    def begin_round(self):
        if len(self.chats) < CHATS_AT_ONCE or self.chance.random() < 0.3:
            engine = self.chance.choice(["claude", "codex"])
            self.chats.append(self.server.chat(engine=engine))
            self.send(self.chats[-1])
        self.chats = self.chats[-CHATS_AT_ONCE:]
        for viewer in self.viewers:
            viewer.connect(self.chats)

    def work(self, ended):
        actions = [self.send] * 4 + [self.approve] * 4
        actions += [self.stop, self.fork, self.revert, self.send_queue, self.reconnect]
        with suppress(httpx.TransportError, OSError):
            while not ended.wait(self.chance.uniform(0, 0.15)):
                self.chance.choice(actions)(self.chance.choice(self.chats))

    def send(self, chat):
        write = call("Write", file_path=str(chat.folder / new_id()), content="x")
        steps = [say("word " * 40, delay=0.01), run("sleep 0.3"), write]
        prompt = self.server.model.script(*self.chance.choices(steps, k=3))
        if self._went("send", chat.try_send(prompt)):
            self.acknowledged.setdefault(chat.id, []).append(prompt)

    def approve(self, chat):
        for request in chat.get()["pending"]:
            decision = self.chance.choice(["allow", "allow", "deny"])
            self._post("approve", chat, f"requests/{request['id']}", decision=decision)

    def stop(self, chat):
        self._post("stop", chat, "stop")

    def send_queue(self, chat):
        self._post("send the queue", chat, "queue/send")

    def fork(self, chat):
        if made := self._post("fork", chat, "fork", message_id=self._some_message(chat)):
            self.chats.append(Chat(self.server, made["id"], chat.folder))

    def revert(self, chat):
        self.stop(chat)
        self._post("revert", chat, "revert", message_id=self._some_message(chat))

    def reconnect(self, _chat):
        self.done["reconnect"] += 1
        with suppress(Exception):  # the server was killed in the middle of it
            self.chance.choice(self.viewers).connect(self.chats)

    def _some_message(self, chat):
        events = chat.events()
        messages = of_type(events, "user_message") + of_type(events, "text")
        return self.chance.choice(messages)["message_id"] if messages else new_id()

    def _post(self, name, chat, path, **body):
        response = self.server.http.post(f"{chat.path}/{path}", json=body)
        return response.json() if self._went(name, response) else None

    def _went(self, name, response):
        if response.status_code not in (200, 404, 409):
            self.errors.append(f"{name}: {response.text}")
        self.done[name] += response.is_success
        return response.is_success


def strays(server):
    """The processes with the server's home that are not its descendants."""
    found = set()
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if is_alive(process) and process.environ().get("HOME") == str(server.home):
                found.add(process)
    return set(
        filter(is_alive, found - {*server.descendants(), psutil.Process(server.process.pid)})
    )


def check_chat(user, chat):
    chat.stop()
    events = chat.settle()
    stored = [item["text"] for item in chat.get()["queue"]]
    stored += [text for e in of_type(events, "user_message") for text in e["text"].split("\n\n")]
    assert [text for text in user.acknowledged.get(chat.id, []) if stored.count(text) != 1] == []
    began, ended = (
        [e["turn_id"] for e in of_type(events, t)] for t in ("turn_started", "turn_ended")
    )
    assert sorted(began) == sorted(ended) == sorted(set(ended))

    def views_equal_the_log():
        log = chat.events()
        kept = {event.seq for event in conversation([parse_event(json.dumps(e)) for e in log])}
        views = (viewer.views.get(chat.id, (0, [])) for viewer in user.viewers)
        return all(
            seen == [e for e in log if e["seq"] > after and e["seq"] in kept]
            for after, seen in views
        )

    until(views_equal_the_log)


@pytest.mark.timeout(0)
@pytest.mark.journey
def test_nothing_is_lost_repeated_or_left_running(start_server, pytestconfig):
    server, kills = start_server(), Counter()
    chance = random.Random(pytestconfig.getoption("fault_seed"))
    user = User(server, random.Random(chance.random()))
    while kills.total() < pytestconfig.getoption("kills"):
        user.begin_round()
        worker = threading.Thread(target=user.work, args=(ended := threading.Event(),))
        worker.start()
        time.sleep(chance.uniform(0.1, 4))
        victim = chance.choice(["server", "server", "claude", "codex"])
        if victim == "server":
            server.kill()
            kills[victim] += 1
        for process in [] if victim == "server" else server.engines(victim)[:1]:
            process.kill()
            kills[victim] += 1
            time.sleep(chance.uniform(0, 1))
        ended.set()
        worker.join()
        if victim == "server":
            server.start()
        for viewer in user.viewers:
            viewer.connect(user.chats)
        for chat in user.chats:
            check_chat(user, chat)
        until(lambda: not strays(server))
        with closing(sqlite3.connect(server.data / "paddock.db", timeout=30)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert user.errors == []
    for viewer in user.viewers:
        viewer.close()
    assert "cannot go on" not in server.log()
    print(f"Kills: {dict(kills)}. Done: {dict(user.done)}")
