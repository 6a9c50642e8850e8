"""Large chats, written straight through the log: no engine could fill them in good time."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

from harness.chat import Chat, new_id
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.protocol import events
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database


def turn(question, answer, tokens=1000):
    turn_id = new_id()
    return [
        events.UserMessage(message_id=new_id(), text=question),
        events.TurnStarted(turn_id=turn_id, origin="user"),
        events.Text(message_id=new_id(), text=answer),
        events.ContextMeasured(tokens=tokens, window=200_000, model="stored"),
        events.TurnEnded(turn_id=turn_id, outcome="completed"),
    ]


def numbered_turns(count, word="number"):
    answer = "The **mean** of `sales` grows.\n\n- one finding\n- another\n\nAnswer {}."
    return [e for n in range(count) for e in turn(f"Question {word}{n}?", answer.format(n))]


def store_chats(server, logs, project_id=None):
    """Makes a chat of each list of events."""
    server.json("GET", "projects")
    created = events.ChatCreated(
        project_id=project_id, engine="claude", access="edit", model=None, dont_ask=False
    )

    async def store():
        database = Database(server.data / "paddock.db")
        log = ChatLog(ChatTables(database))
        try:
            return [await log.create(new_id(), [created, *events]) for events in logs]
        finally:
            await database.close()

    # Playwright may hold this thread's event loop.
    with ThreadPoolExecutor() as thread:
        return [Chat(server, state.id) for state in thread.submit(asyncio.run, store()).result()]
