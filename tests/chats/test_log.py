import asyncio
import json
import tempfile
from contextlib import asynccontextmanager
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState, fold
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.storage.chat_tables import ChatTables
from paddock_jupyter.storage.database import Database


@asynccontextmanager
async def open_log():
    with tempfile.TemporaryDirectory() as folder:
        database = Database(Path(folder, "paddock.db"))
        await database.open()
        log = ChatLog(ChatTables(database))
        try:
            yield database, log, await log.open_writer("chat")
        finally:
            await log.close_writer("chat")
            await database.close()


steps = st.tuples(st.sampled_from(["stream", "append", "yield", "join"]), st.text(min_size=1))


@settings(max_examples=40)
@given(st.lists(steps, max_size=30))
def test_a_reader_who_joins_at_any_moment_gets_the_log_once_and_in_order(steps):
    async def read(log):
        pages = log.follow("chat", 0, until_idle=True)
        return [json.loads(line.json) async for page in pages for line in page]

    async def scenario():
        async with open_log() as (_, log, writer):
            await writer.append(events.TurnStarted(turn_id="turn", origin="user"))
            readers = [asyncio.create_task(read(log))]
            for step, text in steps:
                if step == "stream":
                    writer.stream(events.Text(message_id="reply", text=text))
                elif step == "append":
                    await writer.append(events.MessageQueued(message_id=text, text=text))
                elif step == "join":
                    readers.append(asyncio.create_task(read(log)))
                else:
                    await asyncio.sleep(0)
            await writer.append(events.TurnEnded(turn_id="turn", outcome="completed"))
            views = await asyncio.gather(*readers)
            await log.close_writer("chat")
            return views, await log.events("chat"), await log.get("chat")

    with asyncio.Runner(loop_factory=asyncio.new_event_loop) as runner:
        views, stored, state = runner.run(scenario())
    assert all(view == [event.model_dump() for event in stored] for view in views)
    assert [event.seq for event in stored] == list(range(1, len(stored) + 1))
    prose = "".join(event.text for event in stored if event.type == "text")
    assert prose == "".join(text for step, text in steps if step == "stream")
    assert state == fold(ChatState(id="chat"), *stored)


async def test_a_write_that_fails_shows_nothing_and_the_next_one_works():
    async with open_log() as (database, log, writer):
        await writer.append(events.TurnStarted(turn_id="turn", origin="user"))
        await database.rows("PRAGMA query_only = ON")
        with pytest.raises(UnavailableError, match="readonly"):
            await writer.append(events.MessageQueued(message_id="lost", text="lost"))
        assert (await log.get("chat")).queue == []

        await database.rows("PRAGMA query_only = OFF")
        await writer.append(events.TurnEnded(turn_id="turn", outcome="completed"))
        assert [event.type for event in await log.events("chat")] == ["turn_started", "turn_ended"]
        assert not await log.has_message("chat", "lost")


@pytest.mark.parametrize(
    ("text", "title"),
    [
        ("  Clean\n\tthis  table ", "Clean this table"),
        ("字" * 100, "字" * 59 + "…"),
        ("Plot [df](a.ipynb#variable=df) in [cell 4](a.ipynb#cell-id=c1)", "Plot df in cell 4"),
    ],
)
def test_the_title_is_the_cut_first_message(text, title):
    messages = [events.UserMessage(message_id="m", text=words) for words in (text, "second")]
    assert fold(ChatState(id="chat"), *messages).title == title
