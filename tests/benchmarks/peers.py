"""Measures Paddock, Jupyter AI and Notebook Intelligence alike. See docs/speed.md."""

import argparse
import tempfile
import time
from pathlib import Path
from statistics import median
from types import SimpleNamespace

import psutil
from probing import LOADED_JAVASCRIPT, long_reply, new_context, timed_turn

from harness.chromium import chromium
from harness.lab import Lab
from harness.scripts import Model, say
from harness.server import Server, free_port, write_json

SETTLE_MS = 3000
SHORT_REPLY = "word " * 58


class Plain:
    """JupyterLab alone. The name of each class's environment is its own, in small letters."""

    def __init__(self, folder):
        self.folder, self.venv = folder, folder / type(self).__name__.lower()

    def configure(self, server):
        pass


class Paddock(Plain):
    composer, stop = "#paddock-sidebar textarea", "#paddock-sidebar [aria-label=Stop]"

    def open_chat(self, lab):
        lab.command("paddock:open")


class Jai(Plain):
    composer = ".jp-chat-input-container textarea:not([aria-hidden])"
    stop = ".jp-jai-stopButton:not([disabled])"

    def configure(self, server):
        server.env["PATH"] = f"{self.folder}/acp/node_modules/.bin:{server.env['PATH']}"
        write_json(
            server.home / ".claude/settings.json", {"permissions": {"defaultMode": "default"}}
        )
        persona = "jupyter-ai-personas::jupyter_ai_acp_client::ClaudeAcpPersona"
        server.options += [
            f"--MCPExtensionApp.mcp_port={free_port()}",
            f"--PersonaManager.default_persona_id={persona}",
        ]

    def open_chat(self, lab):
        file = lab.page.evaluate(
            "jupyterapp.commands.execute('jupyterlab-chat:create', {name: 'a'})"
        )
        lab.command("jupyterlab-chat:open", filepath=file, inSidePanel=True)


class Nbi(Plain):
    composer, stop = ".sidebar-user-input textarea", ".sidebar .send-button[aria-label*='Stop']"

    def configure(self, server):
        """In its Claude mode, with all that would reach another service turned off."""
        site, url = next(self.venv.glob("lib/python*/site-packages")), server.model.url
        off = {"provider": "none", "model": "none"}
        claude = {
            "enabled": True,
            "tools": ["claude-code:built-in-tools", "nbi:built-in-jupyter-ui-tools"],
            "setting_sources": ["user", "project"],
            "inline_completion_model": "none",
            "api_key": "scripted",
            "base_url": url,
        }
        config = {"chat_model": off, "inline_completion_model": off, "claude_settings": claude}
        write_json(server.home / ".jupyter/nbi/config.json", config)
        server.env |= {
            "NBI_CLAUDE_CLI_PATH": f"{site}/claude_agent_sdk/_bundled/claude",
            "NBI_TOUR_DISABLED": "1",
            "OLLAMA_HOST": url,
            "LITELLM_LOCAL_MODEL_COST_MAP": "true",
            "TIKTOKEN_CACHE_DIR": f"{site}/litellm/litellm_core_utils/tokenizers",
        }
        for provider in ("github-copilot", "ollama", "openai-compatible", "litellm-compatible"):
            server.options.append(f"--NotebookIntelligence.disabled_providers={provider}")

    def open_chat(self, lab):
        lab.page.locator(self.composer).wait_for(state="attached")
        lab.page.evaluate("jupyterapp.shell.activateById('notebook-intelligence-tab')")


def measure(product, model, browser, *, with_long_reply):
    """On a fresh server."""
    with tempfile.TemporaryDirectory() as name, new_context(browser) as context:
        server = Server(
            Path(name), model, python=product.venv / "bin/python", titles=True, sweep=True
        )
        product.configure(server)
        began = time.perf_counter()
        with server:
            found = {"start-up, s": time.perf_counter() - began}
            lab = Lab(context, server).open()
            lab.page.wait_for_timeout(SETTLE_MS)
            found["JavaScript, MB"] = lab.page.evaluate(LOADED_JAVASCRIPT) / 1e6
            found["server's memory, MB"] = (
                psutil.Process(server.process.pid).memory_info().rss / 1e6
            )
            if type(product) is not Plain:
                found |= chat(product, lab, with_long_reply)
        return found


def chat(product, lab, with_long_reply):
    product.open_chat(lab)
    panel = SimpleNamespace(page=lab.page, message=lab.page.locator(product.composer).last)
    panel.message.wait_for()
    lab.page.wait_for_timeout(SETTLE_MS)

    def turn(body, delay):
        times = timed_turn(panel, lab.server.model, body, delay)
        lab.page.locator(product.stop).last.wait_for(state="hidden", timeout=300_000)
        lab.page.wait_for_timeout(1000)
        return times

    first, *later = [turn(SHORT_REPLY, 0.02) for _ in range(4)]
    found = {}
    for name, key in (("first word", "first_ms"), ("model's request", "request_ms")):
        found[f"{name}, first message, ms"] = first[key]
        found[f"{name}, later, ms"] = median(times[key] for times in later)
    if with_long_reply:
        times = turn(long_reply(), 0.002)
        found["long reply / the model's time"] = times["on_screen"]
        found["long tasks, s"], found["socket bytes / the text"] = (
            times["long_tasks_s"],
            times["socket"],
        )
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds plain, paddock, jai, nbi and acp")
    parser.add_argument("--runs", type=int, default=3)
    arguments = parser.parse_args()
    products = [kind(arguments.folder.resolve()) for kind in (Plain, Paddock, Jai, Nbi)]
    runs = {product: [] for product in products}
    with Model() as model, chromium() as browser:
        model.one_shot_replies[""] = say("ok")
        # The first round only fills the caches.
        for number in range(arguments.runs + 1):
            for product in products:
                runs[product].append(measure(product, model, browser, with_long_reply=number > 0))
    print(f"{'':36}", *(f"{product.venv.name:>10}" for product in products))
    for row in runs[products[1]][-1]:
        values = [[run[row] for run in runs[product][1:] if row in run] for product in products]
        print(f"{row:36}", *(f"{median(some):10.3f}" if some else " " * 10 for some in values))


if __name__ == "__main__":
    main()
