"""A snapshot never harms the kernel or the turn, and a restore that fails changes nothing."""

from contextlib import suppress

import psutil
import pytest

from harness.chat import of_type, outcomes
from harness.folders import bytes_in, paths_under
from harness.notebooks import Agent, tool
from harness.snapshots import Session, reasons
from harness.waiting import is_alive, process_in, until

# Pickling it tells which process does so, and then waits for a file.
GATE = """
import os, time
class Gate:
    def __reduce__(self):
        if not os.path.exists('open'):
            open('pickler', 'w').write(str(os.getpid()))
        while not os.path.exists('open'): time.sleep(0.02)
        return int, ()
gate, rows = Gate(), [0]
"""
HANGING = """
import ctypes, os, time
class Sleeps:
    def __reduce__(self): time.sleep(600)
class Spins:
    def __reduce__(self): ctypes.PyDLL(None).pthread_mutex_lock(os.held)
class Crashes:
    def __reduce__(self): os.abort()
class NeedsTheKernel:
    def __reduce__(self):
        while os.getpid() != kernel: time.sleep(0.1)
        return int, (7,)
os.held = ctypes.create_string_buffer(64); ctypes.PyDLL(None).pthread_mutex_lock(os.held)
kernel, x = os.getpid(), 1
"""


def not_saved(agent):
    return [event["reason"] for event in of_type(agent.events, "variables_not_saved")]


def chunks_with(text, server):
    for path in paths_under(server.data, "*.raw"):
        with suppress(FileNotFoundError):  # Other tests' garbage is being collected.
            if text in path.read_bytes():
                yield path


def own_session(start_server, *options, **keywords):
    agent = Agent(start_server(*options, **keywords).chat(dont_ask=True))
    agent.write("")
    return Session(agent)


def test_cells_run_and_stop_works_while_a_snapshot_is_written(session, agent):
    session.run(GATE)
    agent.begin(tool("kernel_run", code="rows.append(1); open('begun', 'w'); time.sleep(600)"))
    writer = process_in(agent.folder / "pickler")
    until((agent.folder / "begun").exists)
    agent.chat.stop()
    agent.events = agent.chat.settle()
    assert outcomes(agent.events) == ["stopped"]
    assert of_type(agent.events, "variables_changed")[0]["count"] is None
    # A stopped turn may end before its last snapshot has begun, which would then hold `mine`.
    until(lambda: process_in(agent.folder / "pickler").pid != writer.pid)
    assert session.run("mine = 1; rows") == "[0, 1]"
    assert is_alive(writer)
    assert not writer.net_connections()

    (agent.folder / "open").touch()
    assert session.actions(session.last_turn()) == {"rows": "restore"}
    session.rewind(session.last_turn(), files_kept=["pickler"])
    assert session.show("rows, mine") == "([0], 1)"
    until(lambda: session.process().children(recursive=True) == [])


def test_a_killed_child_costs_only_that_snapshot(session, agent, model):
    session.run(GATE)
    pause = model.pause()
    agent.begin(tool("kernel_run", code="rows.append(1)"), [{"text": ["Ran.", pause]}])
    writer = process_in(agent.folder / "pickler")
    # By now the server knows of the child, which it must to end the rest of its group.
    agent.chat.wait_for_text("Ran.")
    writer.parent().kill()
    until(lambda: not is_alive(writer))
    (agent.folder / "open").touch()
    pause.set()
    agent.finish()
    assert not_saved(agent) == ["the process that saved them was killed, or could not write"]
    assert of_type(agent.events, "variables_changed") == []
    session.rewind(session.turn("rows.append(2)"))
    assert session.show("rows") == "[0, 1]"


def test_objects_that_hang_or_crash_are_named_and_the_rest_is_saved(start_server):
    with own_session(start_server, "--PaddockApp.snapshot_seconds=5") as session:
        session.run(
            HANGING
            + "crashes, spins, sleeps, needy = Crashes(), Spins(), Sleeps(), NeedsTheKernel()"
        )
        session.wait_until_saved(turn := session.turn("x = 2"))
        stuck = {
            "sleeps": "saving it took too long",
            "spins": "saving it hung or crashed",
            "crashes": "saving it hung or crashed",
        }
        assert reasons(session.plan(turn)) == stuck | {"needy": "saving it took too long"}
        session.rewind(turn)
        assert session.show("x") == "1"
        assert session.move_to_new_kernel() == stuck
        assert session.show("x, needy") == "(1, 7)"


def test_a_disk_that_refuses_is_named_and_the_turn_goes_on(session, agent):
    session.run("import os; data = os.urandom(3_000_000); x = 1")
    kernel = session.process()
    unlimited = kernel.rlimit(psutil.RLIMIT_FSIZE)
    kernel.rlimit(psutil.RLIMIT_FSIZE, (500_000, unlimited[1]))
    session.turn("x = 2")
    assert not_saved(agent) == ["writing to the disk failed (File too large)"]
    assert not paths_under(session.server.data, "*.raw.part")
    kernel.rlimit(psutil.RLIMIT_FSIZE, unlimited)
    turn = session.turn("x = 3; data = b''")

    # The way back cannot be saved, so nothing is replaced.
    session.run("x = os.urandom(3_000_000)")
    kernel.rlimit(psutil.RLIMIT_FSIZE, (500_000, unlimited[1]))
    refused = session.try_rewind(turn, overwrite=["x"])
    assert "Nothing was rewound, because writing to the disk failed" in refused.text
    assert session.show("len(x), data") == "(3000000, b'')"


def test_with_little_memory_the_kernel_does_not_fork_and_with_none_nothing_is_saved(start_server):
    with own_session(start_server, env={"MEM_LIMIT": str(1500 << 20)}) as session:
        session.run(
            "import os, psutil, numpy as np\n"
            "class Witness:\n"
            "    def __reduce__(self):\n"
            "        open('../pickler', 'w').write(str(os.getpid()))\n"
            "        return int, ()\n"
            "witness, x = Witness(), 1\n"
            "def leave_free(megabytes):\n"
            "    server = psutil.Process().parent()\n"
            "    used = sum(p.memory_info().rss for p in [server, *server.children(True)])\n"
            "    size = ((1500 - megabytes) << 20) - used\n"
            "    vars(os).setdefault('ballast', []).append(np.ones(size, 'uint8'))"
        )
        session.wait_until_saved(session.turn())
        kernel, pickler = session.process(), session.agent.folder.parent / "pickler"
        assert int(pickler.read_text()) != kernel.pid
        # The kernel's copies outlive their snapshots by a moment, and their memory would count.
        until(lambda: kernel.children(recursive=True) == [])

        session.run("leave_free(420)")
        session.rewind(session.turn("x = 2"))
        # The snapshot that follows a rewind may be writing the file anew.
        assert (process_in(pickler).pid, session.show("x")) == (kernel.pid, "1")

        session.run("leave_free(-200)")
        session.turn("x = 3")
        assert not_saved(session.agent) == ["there is too little free memory"]
        assert session.show("x") == "3"


@pytest.mark.parametrize("fault", ["damaged", "raises"])
def test_a_restore_that_fails_leaves_the_variables_and_the_files_as_they_were(
    session, agent, fault
):
    session.run(
        "import os\nclass Fragile:\n    def __reduce__(self): return os.stat, ('needed',)\n"
        "a, z, marked = 1, 1, os.urandom(8).hex()"
    )
    session.run("m = Fragile()" if fault == "raises" else "m = marked * 2")
    turn = session.turn("a = m = z = 2; open('out.txt', 'w').write('made'); os.chdir('..')")
    if fault == "damaged":
        text = eval(session.show("marked * 2")).encode()
        (chunk,) = chunks_with(text, session.server)
        chunk.write_bytes(chunk.read_bytes().replace(text, text.upper()))
    folder = session.show("os.getcwd()")
    refused = session.try_rewind(turn)
    assert refused.status_code == 409
    assert (
        "snapshot is damaged" if fault == "damaged" else "`m` cannot be restored"
    ) in refused.text
    assert session.show("a, m, z") == "(2, 2, 2)"
    assert session.show("os.getcwd()") == folder
    assert (agent.folder / "out.txt").exists()
    assert of_type(agent.chat.events(), "rewound") == []
    session.rewind(turn, keep=["m"])
    assert session.show("a, m, z") == "(1, 2, 1)"


def test_the_size_limit_and_the_stores_cap(start_server):
    limits = [
        "--PaddockApp.max_snapshot_bytes=6000000",
        "--PaddockApp.checkpoint_store_bytes=16000000",
    ]
    with own_session(start_server, *limits) as session:
        store = session.server.data / "checkpoints/objects"

        def size():
            return bytes_in(paths_under(store, "*.raw"))

        session.run(
            "import numpy as np; x = 0; data = np.random.rand(500_000); big = np.ones(2_000_000)"
        )
        first = session.turn("x = 1; open('file.txt', 'w').write('one')")
        assert reasons(session.plan(first)) == {"big": "it is over the size limit"}
        earlier = size()
        session.turn("x = 2")
        assert size() - earlier < earlier / 20

        for _ in range(4):
            last = session.turn("data += 1")
        until(lambda: session.plan(first)["variable_notes"])
        assert "can no longer be restored" in session.plan(first)["variable_notes"][0]
        assert [one["path"] for one in session.plan(first)["files"]] == ["file.txt"]
        assert session.actions(last) == {"data": "restore"}

        assert session.server.http.delete(session.chat.path).is_success
        until(lambda: not paths_under(store, "*.raw"))
