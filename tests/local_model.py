"""Tries Paddock against a real llama.cpp server, and prints what happened. It is not part of CI.

Run: .venv/bin/python tests/local_model.py LLAMA_SERVER MODEL.gguf
"""

import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import httpx

from harness.agents import publish
from harness.chat import of_type, prose
from harness.scripts import Model
from harness.server import Server, free_port
from harness.waiting import until

WINDOW = 64_000


def is_up(url):
    with suppress(httpx.TransportError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def try_chat(server):
    server.http.timeout = 1800
    # Without the tools, the first request is a fraction of the size, which matters on a CPU.
    chat = server.chat(agent_id=publish(server, tools=[])["id"])
    question = "What is the capital of France? Answer in one sentence."
    events = chat.ask(question)
    (ending,) = of_type(events, "turn_ended")
    print("Reply:", repr(prose(events)[:200]), "in", len(of_type(events, "text")), "pieces")
    print("Ending:", {name: ending[name] for name in ("outcome", "failure", "model", "billing")})
    assert ending["outcome"] == "completed"
    until(lambda: of_type(chat.events(), "titled"), timeout=300)
    print("State:", {name: chat.get()[name] for name in ("title", "context", "cost_usd")})
    (ending,) = of_type(chat.ask("word " * WINDOW), "turn_ended")
    print("Too long:", ending["outcome"], ending["failure"], flush=True)


def main(program, model_file, folder, unused_model):
    port = free_port()
    url = f"http://127.0.0.1:{port}"
    settings = [
        f"--PaddockApp.model_server_url={url}",
        "--PaddockApp.model_server_models=smollm",
        f"--PaddockApp.model_server_context_window={WINDOW}",
        "--PaddockApp.allowed_engines=claude",
    ]
    environment = unused_model.clean_env(folder / "home")
    command = [program, "-m", model_file, "--alias", "smollm", "--host", "127.0.0.1"]
    command += ["--port", str(port), "--ctx-size", str(WINDOW), "--parallel", "1", "--offline"]
    # So far past the length that it was trained for, the model never ends a reply by itself.
    command += ["--grammar", 'root ::= [A-Z] [a-zA-Z ]{10,60} "."', "--log-disable"]
    with subprocess.Popen(command, env=environment) as llama:
        try:
            until(lambda: is_up(url), timeout=120)
            with Server(folder, unused_model, *settings, titles=True) as server:
                try_chat(server)
            doctor = [sys.executable, "-m", "jupyter", "paddock", "doctor", "--live", *settings]
            subprocess.run(doctor, env=environment, check=False)
        finally:
            llama.terminate()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name, Model() as model:
        main(*sys.argv[1:], Path(name), model)
