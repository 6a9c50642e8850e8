import json

from jupyter_server.auth import User

from harness.chat import new_id, outcomes, prose
from harness.scripts import say


async def watch(connect, chat_id, after):
    socket = await connect()
    await socket.write_message(json.dumps({"chat_id": chat_id, "after": after}))
    return socket


async def read_until(socket, done):
    """The events so far, and the types of all frames."""
    events, types = [], []
    while not done(events):
        frame = json.loads(await socket.read_message())
        events += frame.get("events", [])
        types.append(frame["type"])
    socket.close()
    return events, types


async def test_a_socket_replays_from_a_number_and_goes_on_live(fetch, connect, model):
    chat_id, pause = new_id(), model.pause()
    socket = await watch(connect, chat_id, 0)
    prompt = model.script(say("one two ", pause, "three four"))
    await fetch("POST", f"chats/{chat_id}/messages", {"id": new_id(), "text": prompt})
    before, _ = await read_until(socket, lambda events: "two" in prose(events))

    socket = await watch(connect, chat_id, before[-1]["seq"])
    pause.set()
    after, types = await read_until(socket, outcomes)
    stored = (await fetch("GET", f"chats/{chat_id}/events")).body
    assert before + after == list(map(json.loads, stored.splitlines()))
    assert prose(before + after) == "one two three four"
    assert "latest" not in types

    # A client that is ahead of the log is told so, and given the whole.
    again, types = await read_until(await watch(connect, chat_id, 9999), outcomes)
    assert (again, "latest" in types) == (before + after, True)


async def test_a_malformed_frame_is_refused_with_its_cause(connect):
    socket = await watch(connect, "seven", 0)
    assert json.loads(await socket.read_message())["type"] == "hello"
    refusal = json.loads(await socket.read_message())
    assert refusal == {"type": "refused", "message": "chat_id: must be a UUID"}
    assert await socket.read_message() is None
    socket.close()


async def test_read_state_is_each_users_own_and_shared_where_there_is_no_identity(
    fetch, connect, jp_serverapp, monkeypatch
):
    chat_id = new_id()
    await fetch("POST", f"chats/{chat_id}/messages", {"id": new_id(), "text": "hello"})

    async def reads_after_marking(*seqs):
        for seq in seqs:
            await fetch("POST", f"panel/chats/{chat_id}/read", {"seq": seq})
        socket = await connect()
        hello = json.loads(await socket.read_message())
        socket.close()
        return hello["reads"]

    def log_in_as(name):
        provider = jp_serverapp.identity_provider
        monkeypatch.setattr(provider, "generate_anonymous_user", lambda _: User(name))

    assert await reads_after_marking(2) == {chat_id: 2}
    log_in_as("owner")
    assert await reads_after_marking(3, None) == {chat_id: -1}
    log_in_as("visitor")
    assert await reads_after_marking() == {}
