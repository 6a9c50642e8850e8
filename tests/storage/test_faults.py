"""Each gives a clear message, leaves Jupyter working and destroys nothing."""

from contextlib import suppress
from pathlib import Path

import pytest

from harness.chat import outcomes, prose
from harness.disks import on_read_only_disk, on_small_disk
from harness.folders import state_of
from harness.scripts import say
from harness.waiting import until


def refusal(server, response):
    server.jupyter("GET", "contents")
    assert response.status_code == 503, response.text
    return response.json()["message"]


def test_a_full_disk(start_server, model, tmp_path):
    data = tmp_path / "small"
    server = start_server(f"--PaddockApp.storage_dir={data}", before=on_small_disk(data, 4))
    idle, busy, pause = server.chat(), server.chat(), model.pause()
    idle.exchange("a")
    before = idle.events()
    busy.send(model.script(say("Before ", pause, "x" * 200_000)))
    busy.wait_for_text("Before")
    disk = Path(f"/proc/{server.process.pid}/root{data}")
    # Streamed text is shown before it is saved.
    until(lambda: b'"text":"Before' in (disk / "paddock.db").read_bytes())
    # The end of that commit frees the space of its journal.
    until(lambda: not (disk / "paddock.db-journal").exists())

    filler = disk / "filler"
    with suppress(OSError):
        filler.write_bytes(bytes(5 << 20))
    assert "disk is full" in refusal(server, idle.try_send("more"))
    assert "space" in refusal(server, server.http.post("attachments?name=a", content=b"a" * 9999))
    pause.set()
    until(lambda: "was not unloaded cleanly" in server.log())
    assert idle.events() == before

    filler.unlink()
    assert (outcomes(busy.settle()), prose(busy.events())[:6]) == (["failed"], "Before")
    assert idle.knows() == "asked-a said-a"
    assert outcomes(busy.ask(model.script(say("Fine.")))) == ["completed"]


def test_a_read_only_data_folder(start_server):
    server = start_server()
    server.chat().ask("hello")
    server.stop()
    before = state_of(server.data)
    server = start_server(before=on_read_only_disk(server.data))
    assert "Read-only file system" in refusal(server, server.http.get("chats"))
    assert state_of(server.data) == before


@pytest.mark.parametrize("start", [0, 4096])
def test_a_damaged_database(start_server, start):
    server = start_server()
    (chat := server.chat()).ask("hello")
    server.stop()
    file = server.data / "paddock.db"
    sound = file.read_bytes()
    file.write_bytes(damaged := sound[:start].ljust(len(sound), b"\xa5"))
    server.start()
    assert "from a backup" in refusal(server, server.http.get("chats"))
    assert "from a backup" in refusal(server, chat.try_send("more"))
    server.stop()
    assert file.read_bytes() == damaged
