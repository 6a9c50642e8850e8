"""Notebooks on disk, an agent that works on them, and a user at their kernels."""

import json
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import nbformat
from jupyter_client import BlockingKernelClient

from harness.chat import outcomes
from harness.scripts import call, say
from harness.waiting import until

NAME = "work.ipynb"
ENVIRONMENT_NOTE = "\n\nEnvironment: "
STALE_NOTE = "\n\nNow stale: "
PLOT = "import matplotlib.pyplot as plt\nplt.figure(figsize=(3, 2))\nplt.plot([1, 3, 2]);"


def tool(name, /, path=NAME, **arguments):
    return call(f"mcp__paddock__{name}", path=path, **arguments)


def run_cells(*cell_ids, path=NAME):
    return tool("cell_run", path, cell_ids=list(cell_ids))


def notebook_of(*sources, kernel="python3"):
    """Its cells have the ids c0, c1 and so on."""
    cells = [nbformat.v4.new_code_cell(source, id=f"c{n}") for n, source in enumerate(sources)]
    kernelspec = {"name": kernel, "display_name": kernel}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernelspec})


def saved_cells(file):
    def read():
        with suppress(json.JSONDecodeError):  # Jupyter writes a file in place
            return json.loads(file.read_bytes())

    return nbformat.v4.to_notebook(until(read)).cells


def saved_sources(file):
    return [cell.source for cell in saved_cells(file)]


def waits_for(name):
    """Code that goes on once its folder has a file of this name."""
    return f"import os, time\nwhile not os.path.exists({name!r}): time.sleep(0.02)"


@dataclass
class Result:
    """A tool's result, as the model was sent it.

    The note about the kernel, which ends a chat's first result, is in `environment` and not `text`.
    The note on the cells that became stale is in `stale`.
    """

    text: str
    images: list
    failed: bool
    environment: str = ""
    stale: str = ""


def results_of(model, prompt):
    messages = model.requests_with(prompt)[-1].body["messages"]
    start = max(n for n, message in enumerate(messages) if prompt in json.dumps(message))
    blocks = [b for m in messages[start + 1 :] if m["role"] == "user" for b in m["content"]]
    return [_result(b) for b in blocks if isinstance(b, dict) and b["type"] == "tool_result"]


def _result(block):
    parts = block["content"]
    parts = [{"type": "text", "text": parts}] if isinstance(parts, str) else parts
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    images = [part["source"] for part in parts if part["type"] == "image"]
    text, _, environment = text.partition("<system-reminder>")[0].partition(ENVIRONMENT_NOTE)
    text, _, stale = text.partition(STALE_NOTE)
    failed = block.get("is_error", False)
    return Result(text.strip(), images, failed, environment.strip(), stale.strip())


class Agent:
    """A chat whose model calls the tools that it is given, one after another."""

    def __init__(self, chat):
        self.chat, self.server, self.folder = chat, chat.server, chat.folder
        self.file = chat.folder / NAME

    def write(self, *sources, name=NAME, **options):
        nbformat.write(notebook_of(*sources, **options), self.folder / name)

    def begin(self, *calls):
        self._prompt = self.server.model.script(*calls, say("Done."))
        self._before = self.server.http.get(self.chat.path).json().get("seq", 0)
        self.chat.send(self._prompt)

    def finish(self):
        self.events = self.chat.settle(after=self._before)
        assert outcomes(self.events) == ["completed"]
        return results_of(self.server.model, self._prompt)

    def does(self, *calls):
        self.begin(*calls)
        return self.finish()

    def succeeds(self, *calls):
        results = self.does(*calls)
        assert [result.text for result in results if result.failed] == []
        assert len(results) == len(calls)
        return [result.text for result in results]


def session_of(server, file, kernel="python3"):
    """As a browser gets it: the running one, or a new one."""
    path = file.relative_to(server.root).as_posix()
    body = {"path": path, "type": "notebook", "name": file.name, "kernel": {"name": kernel}}
    return server.jupyter("POST", "sessions", body)


def end_sessions(server):
    # Ending one session also ends the others that share its kernel.
    while sessions := server.jupyter("GET", "sessions"):
        server.jupyter("DELETE", f"sessions/{sessions[0]['id']}")
    # A notebook in a scratch folder has a kernel but no session.
    for kernel_id in server.kernel_ids():
        server.http.delete(f"{server.url}api/kernels/{kernel_id}")


class User:
    """Runs code in a kernel, as a browser would."""

    def __init__(self, server, kernel_id, client):
        self.server, self.kernel_id, self.client = server, kernel_id, client

    def begin(self, code, cell_id=None, **options):
        content = {"code": code, "silent": False, "store_history": True, "allow_stdin": True}
        metadata = {"cellId": cell_id} if cell_id else {}
        request = self.client.session.msg("execute_request", content | options, metadata=metadata)
        self.client.shell_channel.send(request)
        self._request = request["msg_id"]
        self.messages = []

    def wait_for(self, wanted):
        while True:
            message = self.client.get_iopub_msg(timeout=60)
            if message["parent_header"].get("msg_id") == self._request:
                self.messages.append(message)
                if wanted(message):
                    return message

    def printed(self):
        streams = (m["content"] for m in self.messages if m["msg_type"] == "stream")
        return "".join(stream["text"] for stream in streams if stream["name"] == "stdout")

    def wait_for_print(self, words):
        self.wait_for(lambda _: words in self.printed())

    def finish(self):
        """What it printed, and then its result or its error."""
        self.wait_for(lambda message: message["content"].get("execution_state") == "idle")
        endings = [
            f"{m['content']['ename']}: {m['content']['evalue']}"
            if m["msg_type"] == "error"
            else m["content"]["data"]["text/plain"]
            for m in self.messages
            if m["msg_type"] in ("error", "execute_result")
        ]
        return self.printed() + "".join(endings)

    def run(self, code, **options):
        self.begin(code, **options)
        return self.finish()

    def interrupt(self):
        self.server.jupyter("POST", f"kernels/{self.kernel_id}/interrupt")


@contextmanager
def user_at(server, file, kernel_id=None):
    kernel_id = kernel_id or session_of(server, file)["kernel"]["id"]
    client = BlockingKernelClient()
    client.load_connection_file(str(server.data.with_name("runtime") / f"kernel-{kernel_id}.json"))
    client.start_channels(hb=False)
    try:
        client.wait_for_ready(60)
        yield User(server, kernel_id, client)
    finally:
        client.stop_channels()
