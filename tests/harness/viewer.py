"""A client of the panel's socket, which keeps a view of chats as the panel does."""

import json
import socket
import threading
from contextlib import suppress

import websocket


class Viewer:
    """`views` has, by chat, the number after which its view begins, and its events.

    `running` has, by chat, the cells that it is running now.
    """

    def __init__(self, server):
        self.server, self.views = server, {}
        self.running = {}
        self._socket = self._reader = None

    def connect(self, chats, *, reads=True):
        self.close()
        self._socket = websocket.create_connection(
            f"ws{self.server.url[4:]}paddock/api/panel/socket",
            header={"Authorization": f"token {self.server.token}"},
            suppress_origin=True,
            skip_utf8_validation=True,
            sockopt=[] if reads else [(socket.SOL_SOCKET, socket.SO_RCVBUF, 65_536)],
        )
        self.hello = json.loads(self._socket.recv())
        for chat in chats:
            self.watch(chat)
        if reads:
            self.read_on()
        return self

    def watch(self, chat):
        self._socket.send(json.dumps({"chat_id": chat.id, "after": self.seq(chat.id)}))

    def read_on(self):
        self._reader = threading.Thread(target=self._read, args=(self._socket,), daemon=True)
        self._reader.start()

    def seq(self, chat_id):
        after, events = self.views.get(chat_id, (0, []))
        return events[-1]["seq"] if events else after

    def events(self, chat):
        return self.views.get(chat.id, (0, []))[1]

    def close(self):
        if self._socket:
            with suppress(OSError):
                self._socket.abort()
            if self._reader:
                self._reader.join()
            self._socket.shutdown()

    def _read(self, link):
        with suppress(websocket.WebSocketException, OSError):
            while data := link.recv():
                frame = json.loads(data)
                if frame["type"] == "latest":
                    self.views[frame["chat_id"]] = (frame["after"], frame["events"])
                elif frame["type"] == "running":
                    self.running[frame["chat_id"]] = frame["cells"]
                elif frame["type"] == "events":
                    self.views[frame["chat_id"]][1].extend(frame["events"])
