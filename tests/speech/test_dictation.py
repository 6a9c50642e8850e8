import hashlib
import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from harness.folders import bytes_in, paths_under
from harness.speech import CLIP, MODEL, silence
from harness.waiting import until

COMMIT = "a" * 40


def test_speech_becomes_text_and_anything_else_gets_its_cause(server):
    server.json("GET", "chats")
    before = set(paths_under(server.home))
    heard = server.http.post("panel/speech", content=CLIP.read_bytes()).json()["text"]
    assert "plot the total" in heard.lower()
    assert [p for p in set(paths_under(server.home)) - before if bytes_in([p]) > 50_000] == []
    for recording, status, cause in [
        (silence(3), 400, "No speech"),
        (b"", 400, "not sound"),
        (b"#EXTM3U\n#EXTINF:1,\nclip.wav", 400, "not sound"),
        (silence(181), 413, "180 seconds"),
    ]:
        refused = server.http.post("panel/speech", content=recording)
        assert (refused.status_code, cause in refused.text) == (status, True)


@contextmanager
def model_hub(go_on):
    """Serves the model as Hugging Face does. It waits in the middle of the largest file."""
    files = {path.name: path.read_bytes() for path in MODEL.iterdir() if path.is_file()}
    listing = [
        {"type": "file", "path": name, "rfilename": name, "size": len(content), "oid": COMMIT}
        for name, content in files.items()
    ]

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            about = listing if "/tree/" in self.path else {"id": "a/b", "sha": COMMIT}
            body = files.get(self.path.rpartition("/")[2]) or json.dumps(about).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("ETag", hashlib.sha1(body).hexdigest())
            self.send_header("X-Repo-Commit", COMMIT)
            self.end_headers()
            return body

        def do_GET(self):
            body = self.do_HEAD()
            self.wfile.write(body[: len(body) // 2])
            if self.path.endswith("model.bin"):
                go_on.wait()
            self.wfile.write(body[len(body) // 2 :])

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as hub:
        threading.Thread(target=hub.serve_forever, args=(0.05,), daemon=True).start()
        yield f"http://127.0.0.1:{hub.server_port}"
        go_on.set()
        hub.shutdown()


def test_a_named_model_is_fetched_once_with_its_progress_shown(start_server, model):
    def state():
        return server.json("POST", "panel/speech/model")

    with model_hub(go_on := model.pause()) as url:
        server = start_server(speech_model="tiny", env={"HF_ENDPOINT": url})
        until(lambda: 0.2 < state()["progress"] < 1)
        go_on.set()
        until(lambda: state()["status"] == "ready")
    server.restart()
    until(lambda: state()["status"] == "ready")


def test_a_model_that_cannot_be_loaded_is_named(start_server, tmp_path):
    server = start_server(speech_model=tmp_path)
    refused = server.http.post("panel/speech", content=CLIP.read_bytes())
    assert (refused.status_code, "has no model.bin" in refused.text) == (503, True)
