import re
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest

from harness.disks import on_read_only_disk, on_small_disk
from harness.folders import write
from harness.scripts import call, say
from harness.server import QUICK_START, write_json


@pytest.fixture
def doctor(tmp_path, model):
    def doctor(*options, before=(), **variables):
        command = [*before, sys.executable, "-m", "jupyter", "paddock", "doctor", *options]
        env = model.clean_env(tmp_path) | QUICK_START | variables
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        faults = [line[6:] for line in done.stdout.splitlines() if not line.startswith("ok")]
        assert "Traceback" not in done.stderr
        assert done.returncode == ("FAULT" in done.stdout)
        return "\n".join(faults)

    return doctor


def test_a_sound_installation_has_no_fault(doctor):
    assert doctor() == ""


def test_it_shows_what_the_data_folder_holds_by_kind(tmp_path, model):
    files = {"checkpoints/a/b": bytes(2_000_000), "memory/claude/c": bytes(300_000)}
    write(tmp_path / ".local/share/jupyter/paddock", files)
    command = [sys.executable, "-m", "jupyter", "paddock", "doctor"]
    command.append("--PaddockApp.allowed_engines=claude")
    env = model.clean_env(tmp_path) | QUICK_START
    done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
    for part in ("database 0.0 MB", "checkpoints 2.0 MB", "engine memory 0.3 MB", "notes 0.0 MB"):
        assert part in done.stdout


def test_faults_of_the_installation_and_the_engines_are_named_with_remedies(doctor, tmp_path):
    off = {"ServerApp": {"jpserver_extensions": {"paddock_jupyter": False}}}
    missing = {"PaddockApp": {"codex_path": "/no/codex"}}
    write_json(tmp_path / ".jupyter/jupyter_server_config.json", off | missing)
    write(tmp_path, {"hidden/sitecustomize.py": "import sys; sys.modules['faster_whisper'] = None"})
    found = doctor(
        ANTHROPIC_API_KEY="",
        PATH=str(Path(sys.executable).parent),
        PYTHONPATH=f"{tmp_path / 'hidden'}:{QUICK_START['PYTHONPATH']}",
    )
    for remedy in ("extension enable", "git: It is not", "auth login", "[codex]", "[voice]"):
        assert remedy in found

    write(tmp_path, {".codex/config.toml": ""})
    no_panel = on_small_disk(Path(sys.prefix, "share/jupyter/labextensions"), 1)
    found = doctor(
        "--PaddockApp.claude_path=/no/claude", "--PaddockApp.codex_path=", before=no_panel
    )
    for cause in ("Panel: Its files are missing", "/no/claude", "Codex is not signed in"):
        assert cause in found
    assert "allowed_engines" in doctor("--PaddockApp.allowed_engines=eliza")
    write(tmp_path, {".jupyter/jupyter_server_config.py": "c.PaddockApp.sweep = false"})
    assert "Settings: NameError" in doctor()


def test_faults_of_the_storage_are_named_with_remedies(doctor, tmp_path):
    data = tmp_path / ".local/share/jupyter/paddock"
    assert "Read-only file system" in doctor(before=on_read_only_disk(data))
    assert "Free some space" in doctor(before=on_small_disk(data, 1))
    with closing(sqlite3.connect(data / "paddock.db")) as database:
        database.execute("PRAGMA user_version = 999")
    assert "Upgrade paddock-jupyter" in doctor()
    (data / "paddock.db").write_bytes(b"damaged" * 1000)
    assert "Restore it from a backup" in doctor()


def test_the_live_check_warns_first_and_reports_each_step_on_both_engines(tmp_path, model):
    class Obliging(type(model)):
        def reply_to(self, messages):
            heard, asked = str(messages), str([m for m in messages if m["role"] == "user"][-1])
            if "only the number" in asked:
                return say(re.search(r"Remember the number (\d+)", heard)[1])
            if "check_in tool once" in asked:
                return call("mcp__paddock__check_in")
            if "colour" in asked:
                return say("Red." if "image/" in asked else "I see no picture.")
            return say("OK")

    def report_from(service, home):
        command = [sys.executable, "-m", "jupyter", "paddock", "doctor", "--live"]
        env = service.clean_env(home) | QUICK_START
        done = subprocess.run(command, env=env, cwd=tmp_path, capture_output=True, text=True)
        assert done.stdout.startswith("This spends tokens")
        assert list(home.glob(".local/share/jupyter/paddock/memory/claude/*/*.jsonl")) == []
        return done.returncode, re.findall(r"(\w+) +(?:Claude Code|Codex), (a [^:]+)", done.stdout)

    steps = ["a reply", "a tool call", "a fork", "a resume", "a picture"]
    with Obliging() as obliging:
        assert report_from(obliging, tmp_path / "a") == (0, [("ok", step) for step in steps] * 2)
    model.otherwise = [say("Whatever.")]
    verdicts = [("ok", steps[0]), *(("note", step) for step in steps[1:])]
    assert report_from(model, tmp_path / "b") == (0, verdicts * 2)
    model.otherwise = [{"status": 402, "message": "Your credit balance is too low"}]
    assert report_from(model, tmp_path / "c") == (1, [("FAULT", "a reply")] * 2)
