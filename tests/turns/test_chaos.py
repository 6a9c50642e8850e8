"""Random work on both engines, while the server or an engine is killed at random moments."""

import json
import random
import re
import sqlite3
import threading
import time
from collections import Counter
from contextlib import closing, suppress

import httpx
import nbformat
import psutil
import pytest

from harness import variants
from harness.chat import Chat, new_id, of_type
from harness.folders import paths_under
from harness.notebooks import NAME, Agent, notebook_of, saved_cells, tool
from harness.scripts import call, run, say
from harness.viewer import Viewer
from harness.waiting import is_alive, until
from paddock_jupyter.chats.cuts import conversation
from paddock_jupyter.protocol.events import FromUser, parse_event

CHATS_AT_ONCE = 3
STEERING = re.compile(r"steering-[\w-]{36}")
COUNT = "count = globals().get('count', 0) + 1"


class User:
    """Does one random thing after another. `acknowledged` has the messages' texts, by chat."""

    def __init__(self, server, chance):
        self.server, self.chance = server, chance
        self.chats, self.acknowledged, self.done = [], {}, Counter()
        self.viewers = [Viewer(server), Viewer(server)]
        self.errors = []
        # The ids of the messages that went into a running turn.
        self.steered = set()
        # The name of each variant's notebook, by the id of its chat.
        self.notebooks = {}

    def begin_round(self):
        if len(self.chats) < CHATS_AT_ONCE or self.chance.random() < 0.3:
            engine = self.chance.choice(["claude", "codex"])
            chat = self.server.chat(engine=engine, dont_ask=True)
            self.chats.append(chat)
            # Few random turns last long enough to start a kernel, so each chat begins with one.
            Agent(chat).write(COUNT)
            self.run_cell(chat)
            chat.settle()
            chat.change(dont_ask=self.chance.random() < 0.5)
            self.send(chat)
        self.chats = self.chats[-CHATS_AT_ONCE:]
        for viewer in self.viewers:
            viewer.connect(self.chats)

    def work(self, ended):
        actions = [self.send] * 4 + [self.approve] * 4 + [self.steer] * 3
        actions += [self.stop, self.fork, self.revert, self.send_queue, self.reconnect]
        actions += [self.start_variant, self.adopt, self.discard, self.run_cell, self.rewind]
        actions += [self.switch_engine]
        with suppress(httpx.TransportError, OSError):
            while not ended.wait(self.chance.uniform(0, 0.15)):
                self.chance.choice(actions)(self.chance.choice(self.chats))

    def send(self, chat):
        write = call("Write", file_path=str(chat.folder / new_id()), content="x")
        steps = [say("word " * 40, delay=0.01), run("sleep 0.3"), write]
        self._send_script(chat, *self.chance.choices(steps, k=3))

    def steer(self, chat):
        text = f"steering-{new_id()}"
        if self._went("steer", chat.try_send(text, steer=True)):
            self.acknowledged.setdefault(chat.id, []).append(text)

    def switch_engine(self, chat):
        settings = {"engine": self.chance.choice(["claude", "codex"])}
        self._went("switch the engine", self.server.http.patch(chat.path, json=settings))

    def run_cell(self, chat):
        """Such a turn takes snapshots of the kernel."""
        self._send_script(chat, tool("cell_run", self.notebooks.get(chat.id, NAME), all=True))

    def rewind(self, chat):
        events = chat.events()
        steps = [event["turn_id"] for event in of_type(events, "variables_changed")]
        steps += [event["id"] for event in of_type(events, "adopted")]
        for step in steps[-1:]:
            self.stop(chat)
            self._post("rewind", chat, f"turns/{step}/rewind", variables=True, overwrite=[NAME])

    def _send_script(self, chat, *steps):
        prompt = self.server.model.script(*steps)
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

    def start_variant(self, chat):
        message_id = self.chance.choice([None, self._some_message(chat)])
        response = variants.try_start(Agent(chat), message_id=message_id)
        if self._went("start a variant", response):
            self.chats.append(Chat(self.server, response.json()["chat"]["id"], chat.folder))
            self.notebooks[self.chats[-1].id] = response.json()["path"].rpartition("/")[2]

    def adopt(self, _chat):
        for variant in variants.listed(self.server)[-1:]:
            for chat_id in (variant["id"], variant["original_chat_id"]):
                self.stop(Chat(self.server, chat_id))
            # This gives it something to adopt, even if its agent has run nothing.
            copy = self.server.root / variant["path"]
            nbformat.write(notebook_of(f"{COUNT} # {new_id()}"), copy)
            body = {"overwrite_cells": ["c0"]}
            self._went(
                "adopt", self.server.http.post(f"panel/variants/{variant['id']}/adopt", json=body)
            )

    def discard(self, _chat):
        # The newest stay, so that there is something to adopt.
        for variant in variants.listed(self.server)[:-2]:
            self._went("discard", self.server.http.delete(f"panel/variants/{variant['id']}"))

    def revert(self, chat):
        self.stop(chat)
        self._post("revert", chat, "revert", message_id=self._some_message(chat))

    def reconnect(self, _chat):
        self.done["reconnect"] += 1
        with suppress(Exception):  # the server was killed in the middle of it
            self.chance.choice(self.viewers).connect(self.chats)

    def _some_message(self, chat):
        events = chat.events()
        kinds = ("user_message", "steering_message", "text")
        messages = [event for event in events if event["type"] in kinds]
        return self.chance.choice(messages)["message_id"] if messages else new_id()

    def _post(self, name, chat, path, **body):
        response = self.server.http.post(f"{chat.path}/{path}", json=body)
        return response.json() if self._went(name, response) else None

    def _went(self, name, response):
        if response.status_code not in (200, 404, 409, 429):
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
    stored += [event["text"] for event in of_type(events, "steering_message")]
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


def check_steering(user, chat):
    """The model's next request has each steering message that the chat has, once, and no other."""
    prompt = user.server.model.script(say("ok"))
    kept = conversation([parse_event(json.dumps(event)) for event in chat.events()])
    sent = " ".join(event.text for event in kept if isinstance(event, FromUser))
    if STEERING.search(sent + str(chat.get()["queue"])):
        chat.ask(prompt)
        heard = STEERING.findall(user.server.model.heard(prompt))
        # Claude Code moves a message that Stop left unanswered to just after the next prompt.
        in_order = sorted if chat.get()["engine"] == "claude" else list
        assert in_order(heard) == in_order(STEERING.findall(sent))
        user.steered |= {event.message_id for event in kept if event.type == "steering_message"}


def check_variants(server):
    """Every copy and every kernel of a copy belongs to a variant, and every variant has a chat."""

    def nothing_is_left_over():
        paths = {variant["path"] for variant in variants.listed(server)}
        copies = {str(file.relative_to(server.root)) for file in server.root.glob("*/*-variant-*")}
        with_kernel = {path for path in variants.session_paths(server) if "-variant-" in path}
        records = list(server.data.glob("variants/*.json"))
        return with_kernel <= paths == copies and len(records) == len(paths)

    until(nothing_is_left_over)
    for variant in variants.listed(server):
        assert Chat(server, variant["id"]).get()["parent_id"] == variant["original_chat_id"]
        for path in (variant["path"], variant["original_path"]):
            assert len(saved_cells(server.root / path)) == 1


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
            check_steering(user, chat)
        server.model.requests.clear()
        check_variants(server)
        until(lambda: not strays(server))
        with closing(sqlite3.connect(server.data / "paddock.db", timeout=30)) as database:
            assert database.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        assert user.errors == []
    for viewer in user.viewers:
        viewer.close()
    assert "cannot go on" not in server.log()
    assert paths_under(server.data / "checkpoints/snapshots/steps", "*.json") != []
    print(f"Kills: {dict(kills)}. Done: {dict(user.done)}. Steered: {len(user.steered)}")
