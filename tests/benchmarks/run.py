"""Prints Paddock's speed, as ratios and differences within this run. See docs/speed.md."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import cell_help
import cell_states
import in_notebooks
import jobs
import profiles
import scale
from kernel_snapshots import pause, restored_notebooks, small_changes, variant_start
from probing import HERE, LOADED_JAVASCRIPT, QUIET_MS, long_reply, new_context, timed_turn

import automation
import checkpoints
from harness.chromium import chromium
from harness.lab import Lab
from harness.scripts import Model, say
from harness.server import Server, write_json

SHORT_REPLY = "word " * 20
AT_SCALE = {
    "long-chat": scale.long_chat,
    "many-chats": scale.many_chats,
    "many-files": scale.many_files,
    "trivial-cell": in_notebooks.trivial_cell,
    "jobs": jobs.reference_jobs,
    "run-all": in_notebooks.run_all,
    "outline": in_notebooks.outline,
    "profile": profiles.profile,
    "flood": in_notebooks.flood,
    "cell-states": cell_states.cell_states,
    "cell-help": cell_help.cell_help,
    "users-cells": in_notebooks.users_cells,
    "checkpoints": checkpoints.checkpoints,
    "snapshot-pause": pause.snapshot_pause,
    "snapshot-disk": small_changes.snapshot_disk,
    "rewind-variable": small_changes.rewind_variable,
    "variant-start": variant_start.variant_start,
    "idle-routines": automation.idle_routines,
    "children": automation.children,
    "crowd": automation.crowded,
    "memory": automation.memory,
}


def first_word(panel, model, folder, engine):
    """The panel and the bare program take turns, so that both meet the same machine."""
    ours, floor = [], []
    command = [sys.executable, HERE / f"bare_{engine}.py"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        command, cwd=folder, env=model.clean_env(folder / "bare"), **pipes
    ) as sdk:
        for _ in range(16):
            print(model.script(say(SHORT_REPLY, delay=0.02)), file=sdk.stdin, flush=True)
            floor.append(float(sdk.stdout.readline()))
            ours.append(timed_turn(panel, model, SHORT_REPLY, 0.02)["first_ms"])
    # The first of each is the one that warms the engine.
    ours, floor = median(ours[1:]), median(floor[1:])
    print(
        f"first word: {ours:.0f} ms, bare program {floor:.0f} ms, {ours - floor:+.0f} ms (aim +40)"
    )


def streaming(panel, model):
    turns = []
    for _ in range(3):
        panel.button("New chat").click()
        panel.ask("warm up")
        turns.append(timed_turn(panel, model, long_reply(), 0.002))
    result = {name: median(turn[name] for turn in turns) for name in turns[0]}
    print(f"long reply: {len(long_reply().split())} words in {result['model_s']:.1f} s")
    print(f"  on screen / the model's time: {result['on_screen']:.3f} (at most 1.03)")
    print(f"  long tasks: {result['long_tasks']:.2f}% (under 2%)")
    print(f"  socket bytes / the text: {result['socket']:.2f} (under 4)")


def lab_server(model, folder, enabled):
    if enabled:
        return Server(folder / "with", model)
    server = Server(
        folder / "without", model, "--ServerApp.jpserver_extensions=paddock_jupyter=False"
    )
    # Lab still fetches a disabled extension, so it is given a path without this one.
    others = folder / "extensions"
    if not others.exists():
        installed = Path(sys.prefix, "share/jupyter/labextensions")
        shutil.copytree(installed, others, ignore=shutil.ignore_patterns("paddock-jupyter"))
    config = {"LabApp": {"labextensions_path": [str(others)]}}
    write_json(server.home / ".jupyter/jupyter_lab_config.json", config)
    return server


def unopened(browser, model, folder):
    javascript, start_ups = {}, {True: [], False: []}
    for enabled in (False, True):
        with lab_server(model, folder, enabled) as server, new_context(browser) as context:
            page = Lab(context, server).open().page
            page.wait_for_timeout(QUIET_MS)
            assert page.evaluate("jupyterapp.commands.hasCommand('paddock:open')") == enabled
            javascript[enabled], engines = page.evaluate(LOADED_JAVASCRIPT), len(server.engines())
    for enabled in [True, False, False, True] * 6:
        server, began = lab_server(model, folder, enabled), time.perf_counter()
        with server:
            start_ups[enabled].append(time.perf_counter() - began)
    # Starts vary by a tenth, and only ever by being held up, so the quickest are compared.
    ours, plain = map(min, start_ups.values())
    print("a Lab in which the panel is never opened:")
    print(f"  JavaScript: {(javascript[True] - javascript[False]) / 1000:+.1f} KB (under +50)")
    print(f"  start-up: {ours / plain - 1:+.1%} of {plain:.2f} s (under +10%)")
    print(f"  engine processes: {engines} (none)")


def has_notebooks(folder):
    return folder is not None and any(folder.glob("*.ipynb"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ["first-word", "streaming", "typing", *AT_SCALE, "restored-notebooks", "unopened"]
    parser.add_argument("--only", choices=names)
    parser.add_argument(
        "--notebooks", type=Path, help="for restored-notebooks: holds the notebooks and their data"
    )
    options = parser.parse_args()
    only, notebooks = options.only, options.notebooks
    if (notebooks or only == "restored-notebooks") and not has_notebooks(notebooks):
        parser.error("--notebooks must name a folder that has notebooks")
    print(f"{os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")
    with tempfile.TemporaryDirectory() as path, Model() as model, chromium() as browser:
        folder = Path(path)
        with Server(folder, model) as server, new_context(browser) as context:
            panel = Lab(context, server).open().sidebar()
            for engine, name in {"codex": "Codex", "claude": "Claude Code"}.items():
                panel.button("New chat").click()
                panel.pick("Engine", name)
                if only in (None, "first-word"):
                    print(f"On {name},", end=" ")
                    first_word(panel, model, folder, engine)
                if only in (None, "streaming"):
                    print(f"On {name},", end=" ")
                    streaming(panel, model)
            if only in (None, "typing"):
                scale.typing_while_streaming(panel, model, long_reply())
        for name, measure in AT_SCALE.items():
            if only in (None, name):
                with (
                    Server(folder / name, model, *automation.OPTIONS.get(name, [])) as server,
                    new_context(browser) as context,
                ):
                    measure(server, context)
        if notebooks and only in (None, "restored-notebooks"):
            with Server(folder / "restored-notebooks", model) as server:
                restored_notebooks.restored_notebooks(server, notebooks)
        if only in (None, "unopened"):
            unopened(browser, model, folder)


if __name__ == "__main__":
    main()
