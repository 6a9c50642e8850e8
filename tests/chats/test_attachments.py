import socket

import pytest

from harness.chat import new_id, of_type, statuses
from harness.scripts import PNG, call, say

MEGABYTE = 2**20


def test_images_are_seen_and_other_files_are_read_without_asking(server, chat, model):
    names = ["my data.csv", "résumé.txt", "-rf", "../../up.txt"]
    ids = [server.upload(name, f"content of {name}".encode()) for name in names]
    paths = [next((server.data / "attachments" / file_id).iterdir()) for file_id in ids]
    assert [path.name for path in paths] == [*names[:3], ".._.._up.txt"]
    reads = [block for path in paths for block in call("Read", file_path=str(path))]
    prompt = model.script(reads, say("read"))
    events = chat.ask(prompt, attachments=[server.upload("plot.dat", PNG), *ids])

    assert (statuses(events), of_type(events, "request_opened")) == (["succeeded"] * 4, [])
    first = model.requests_with(prompt)[0].body["messages"][0]["content"]
    assert [b["source"]["media_type"] for b in first if b["type"] == "image"] == ["image/png"]
    for name, path in zip(names, paths, strict=True):
        assert f"content of {name}" in model.heard(prompt)
        assert str(path) in "".join(block.get("text", "") for block in first)

    other = server.chat()
    other.send(model.script(reads[:1]))
    assert "outside" in other.request()["reason"]
    other.stop()


def test_a_queued_file_goes_with_its_text_also_after_an_edit(server, chat, model):
    pause, queued = model.pause(), new_id()
    chat.send(model.script(say("Working ", pause)))
    chat.wait_for_text("Working")
    chat.send("rough", id=queued, attachments=[server.upload("first.csv", b"")])
    chat.send("", attachments=[server.upload("second.csv", b"1")])
    server.json("PATCH", f"{chat.path}/queue/{queued}", {"text": queued})
    pause.set()
    message = of_type(chat.settle(), "user_message")[-1]
    assert message["text"] == queued
    assert [file["name"] for file in message["attachments"]] == ["first.csv", "second.csv"]
    assert "second.csv" in model.heard(queued)


def test_a_thirteenth_file_and_a_missing_one_are_refused_and_make_no_chat(server, chat):
    ids = [server.upload(f"{number}.txt", b"x") for number in range(13)]
    refused = chat.try_send("many", attachments=ids)
    assert (refused.status_code, "at most 12 attachments" in refused.text) == (413, True)
    refused = chat.try_send("gone", attachments=[new_id()])
    assert (refused.status_code, "Attach the file again" in refused.text) == (404, True)
    assert server.http.get(chat.path).status_code == 404
    assert len(of_type(chat.ask("", attachments=ids[:12]), "user_message")[0]["attachments"]) == 12


def start_upload(server, length):
    link = socket.create_connection(("127.0.0.1", server.port), timeout=20)
    head = [
        "POST /paddock/api/attachments?name=big.bin HTTP/1.1",
        f"Host: 127.0.0.1:{server.port}",
        f"Authorization: token {server.token}",
        f"Content-Length: {length}",
    ]
    link.sendall("\r\n".join([*head, "", "the first bytes"]).encode())
    return link


def test_a_file_past_the_limit_is_refused_before_it_arrives_and_a_broken_one_is_not_kept(server):
    earlier_log = server.log()
    with start_upload(server, 25 * MEGABYTE + 1) as link, link.makefile("rb") as reply:
        answer = reply.read()
    assert (b" 413 " in answer, b"at most 25 MB" in answer) == (True, True)
    start_upload(server, 1000).close()
    unannounced = server.http.post("attachments?name=big.bin", content=iter([bytes(MEGABYTE)] * 26))
    assert unannounced.status_code == 413
    file_id = server.upload("largest.bin", bytes(25 * MEGABYTE))
    assert len(server.http.get(f"attachments/{file_id}").content) == 25 * MEGABYTE
    assert list(server.data.glob("attachments/*/big.bin")) == []
    assert "Traceback" not in server.log().removeprefix(earlier_log)


@pytest.mark.parametrize("name", ["", "..", "x" * 300])
def test_a_name_that_no_file_can_have_is_refused(server, name):
    refused = server.http.post("attachments", params={"name": name}, content=b"x")
    assert (refused.status_code, "name" in refused.text) == (400, True)


@pytest.mark.parametrize("name", ["page.html", "drawing.svg", "disguised.png"])
def test_html_and_svg_are_only_ever_a_download(server, name):
    content = b"<svg xmlns='http://www.w3.org/2000/svg'><script>alert(1)</script></svg>"
    response = server.http.get(f"attachments/{server.upload(name, content)}")
    assert response.content == content
    assert response.headers["Content-Type"] == "application/octet-stream"
    assert response.headers["Content-Disposition"] == f"attachment; filename*=UTF-8''{name}"
    assert response.headers["Content-Security-Policy"].startswith("sandbox")
