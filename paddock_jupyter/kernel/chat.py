"""A chat, from Python."""

import asyncio
import os
import threading
from contextlib import closing, suppress
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.kernel import client
from paddock_jupyter.kernel.client import ChatError, Json
from paddock_jupyter.kernel.display import TurnDisplay
from paddock_jupyter.kernel.panel import checked_id
from paddock_jupyter.kernel.reply import Reply, TurnTracker

_WAKE_SECONDS = 0.1


class Chat:
    """A chat with the agent, which is in the panel's list like any other.

    Args:
        chat_id: A chat to go on with. By default, the first message begins a new one.
        project: For a new chat, the folder that it works in, from the Jupyter root. By default,
            the project that holds this notebook, or else the notebook's folder.
        engine: "claude" or "codex". Like the rest, it is set with the first message.
        access: "plan", "guided" or "edit".
        model: The engine's name for a model.
        effort: "low", "medium", "high" or "max".
        dont_ask: Whether the agent runs commands and cells without asking.
    """

    def __init__(
        self,
        chat_id: str | None = None,
        *,
        project: str | os.PathLike[str] | None = None,
        engine: str | None = None,
        access: str | None = None,
        model: str | None = None,
        effort: str | None = None,
        dont_ask: bool | None = None,
    ) -> None:
        self._id = str(uuid4()) if chat_id is None else checked_id(chat_id)
        self._must_exist = chat_id is not None
        self._project = None if project is None else Path(project).as_posix()
        settings = {
            "engine": engine,
            "access": access,
            "model": model,
            "effort": effort,
            "dont_ask": dont_ask,
        }
        self._settings = {name: value for name, value in settings.items() if value is not None}

    @property
    def id(self) -> str:
        """The chat's id, to pass to `ChatPanel`, or to `Chat` in a later kernel."""
        return self._id

    def __repr__(self) -> str:
        return f"Chat({self._id!r})"

    def ask(self, text: str, *, quiet: bool = False) -> Reply:
        """Sends a message, streams the answer into the cell unless `quiet`, and returns it.

        Interrupting the kernel stops the turn. Raises `ChatError` unless the turn completes.
        """
        message = _Message(self._id, text)
        try:
            return self._ask(message, quiet)
        except KeyboardInterrupt:
            message.withdraw()
            raise

    async def ask_async(self, text: str, *, quiet: bool = False) -> Reply:
        """The same as `ask`, for use with `await`. Cancelling it stops the turn."""
        message = _Message(self._id, text)
        asking = asyncio.create_task(asyncio.to_thread(self._ask, message, quiet))
        try:
            # ipykernel acts on an interrupt only when something else wakes its loop.
            while not asking.done():
                await asyncio.wait([asking], timeout=_WAKE_SECONDS)
            return asking.result()
        except asyncio.CancelledError:
            asking.cancel()
            await asyncio.to_thread(message.withdraw)
            raise

    def _ask(self, message: "_Message", quiet: bool) -> Reply:
        kernel = {"kernel_id": client.kernel_id(), "folder": str(Path.cwd())}
        location = client.call(
            "POST", "place", {"chat_id": self._id, "project": self._project} | kernel
        )
        if self._must_exist and location["seq"] == 0:
            raise ChatError(f"There is no chat {self._id} on this server.")
        focus = {"path": location["notebook"]} if location["notebook"] else None
        message.send({"project_id": location["project_id"], "focus": focus, **self._settings})
        self._settings, self._must_exist = {}, True

        turn = TurnTracker(message.id, Path(location["folder"]))
        with (
            client.following(self._id, location["seq"]) as events,
            closing(TurnDisplay(self._id, quiet=quiet)) as turn_display,
        ):
            for event in events:
                turn_display.track_requests(event)
                if turn.take(event):
                    turn_display.show(event)
                if turn.ending or turn.was_removed:
                    break
        if turn.ending is None:
            message.unqueue()
            raise ChatError("The message was not sent: its queue was stopped, or it was removed.")
        if turn.ending["outcome"] != "completed":
            failure = turn.ending["failure"] or {}
            raise ChatError(failure.get("message") or f"The turn was {turn.ending['outcome']}.")
        return turn.reply()


class _Message:
    """One message. Another thread may withdraw it, even before it is sent."""

    def __init__(self, chat_id: str, text: str) -> None:
        self.id = str(uuid4())
        self._path = f"chats/{chat_id}"
        self._text = text
        self._lock = threading.Lock()
        self._is_sent = self._is_withdrawn = False

    def send(self, fields: Json) -> None:
        with self._lock:
            if self._is_withdrawn:
                raise ChatError("The message was withdrawn.")
            self._is_sent = True
            body = {"id": self.id, "text": self._text, **fields}
            client.call("POST", f"{self._path}/messages", body)

    def withdraw(self) -> None:
        """Take the message out of the queue, or stop its turn if that has begun.

        While the message is still queued, the running turn is someone else's, and is left alone.
        """
        with self._lock, suppress(ChatError):
            self._is_withdrawn = True
            if self._is_sent and not self.unqueue():
                client.call("POST", f"{self._path}/stop")
                # A message that was about to steer the turn can be removed only now.
                self.unqueue()

    def unqueue(self) -> bool:
        try:
            client.call("DELETE", f"{self._path}/queue/{self.id}")
        except ChatError:
            return False
        return True
