from harness.chat import prose
from harness.crowd import crowd, has_all
from harness.waiting import until


def test_a_client_that_stops_reading_holds_up_no_other_and_loses_nothing(start_server):
    # Jupyter hangs up on a client that answers no ping for 90 s, which a busy machine can take.
    server = start_server("--ServerApp.websocket_ping_interval=0")
    with crowd(server, kilobytes=400) as (chats, viewers, reply):
        viewers[-1].read_on()
        until(lambda: has_all(viewers[-1], chats), timeout=200)
        for chat in chats:
            log = chat.events()
            assert prose(log) == reply
            assert [viewer.events(chat) == log for viewer in viewers] == [True] * 5
