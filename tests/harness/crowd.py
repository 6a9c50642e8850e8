"""Twenty chats that stream at once to five clients, the last of which has stopped reading."""

from contextlib import contextmanager

from harness.chat import outcomes
from harness.scripts import say
from harness.viewer import Viewer
from harness.waiting import until


def has_all(viewer, chats):
    return all(outcomes(viewer.events(chat)[-3:]) for chat in chats)


@contextmanager
def crowd(server, kilobytes):
    """Gives the chats, the clients and the reply, once the four that read have all of it."""
    chats = [server.chat(engine="codex" if n else "claude") for n in range(20)]
    reply, go = "".join(f"{n:0999} " for n in range(kilobytes)), server.model.pause()
    viewers = [Viewer(server).connect(chats, reads=n < 4) for n in range(5)]
    try:
        prompt = server.model.script(say(go, reply, delay=0.01))
        for chat in chats:
            chat.send(prompt)
        until(lambda: len(server.model.requests_with(prompt)) == len(chats), timeout=90)
        go.set()
        until(lambda: all(has_all(viewer, chats) for viewer in viewers[:4]), timeout=200)
        yield chats, viewers, reply
    finally:
        for viewer in viewers:
            viewer.close()
