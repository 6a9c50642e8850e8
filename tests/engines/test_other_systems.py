"""macOS and Windows, by injecting what their documentation says that they do."""

import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path

import psutil
import pytest
from claude_agent_sdk._internal.transport.subprocess_cli import SubprocessCLITransport

from harness.chat import new_id
from harness.folders import write
from harness.scripts import run
from harness.waiting import is_alive, process_in, until
from paddock_jupyter.engines import processes
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.temporary_files import is_bundled_skill_file
from paddock_jupyter.engines.codex import home
from paddock_jupyter.engines.interface import Memory, SessionSpec
from paddock_jupyter.git import program, uncommitted
from paddock_jupyter.projects.files import list_files
from paddock_jupyter.testing.scripted_model import ScriptedModel

HIDE_SYSTEM_ENVIRONMENTS = """
import psutil
from paddock_jupyter.engines import processes

real_environ = psutil.Process.environ
psutil.Process.environ = lambda it: {} if it.name() in ("bash", "sleep") else real_environ(it)
processes.HIDES_ENVIRONMENTS = True
"""


def test_stop_ends_a_detached_program_whose_environment_is_hidden(start_server, model, tmp_path):
    """Only Claude Code needs help here, since Codex ends a command's process group with it."""
    write(tmp_path, {"macos/sitecustomize.py": HIDE_SYSTEM_ENVIRONMENTS})
    write(tmp_path, {"own.sh": "export FILE=detached"})
    variables = {"PYTHONPATH": str(tmp_path / "macos"), "CLAUDE_ENV_FILE": str(tmp_path / "own.sh")}
    server = start_server(env=variables)
    chat = server.chat(dont_ask=True)
    chat.send(
        model.script(
            run("nohup sleep 300 >/dev/null 2>&1 & echo $! > $FILE"),
            run("echo $$ > foreground; exec sleep 300"),
        )
    )
    started = [process_in(chat.folder / name) for name in ("detached", "foreground")]
    chat.stop()
    until(lambda: not any(map(is_alive, started)))


@pytest.mark.parametrize("error", [OSError, SystemError])
def test_a_process_whose_environment_cannot_be_read_hides_no_other(monkeypatch, error):
    tag, real_environ = new_id(), psutil.Process.environ
    with subprocess.Popen(["cat"], env={processes.TAG_VARIABLE: tag}, stdin=subprocess.PIPE) as own:

        def environ(process):
            if process.pid != own.pid:
                raise error
            return real_environ(process)

        monkeypatch.setattr(psutil.Process, "environ", environ)
        assert [process.pid for process in processes.tagged(tag)] == [own.pid]


@pytest.mark.parametrize("error", [OSError, SystemError])
def test_a_process_whose_command_line_cannot_be_read_goes_by_its_name(monkeypatch, error):
    def cmdline(_process):
        raise error

    with subprocess.Popen(["cat"], env={}, stdin=subprocess.PIPE) as own:
        monkeypatch.setattr(psutil.Process, "cmdline", cmdline)
        assert processes.command_line(psutil.Process(own.pid)) == "cat"


def test_on_macos_claude_codes_skills_are_found_outside_the_users_temporary_folder(
    tmp_path, monkeypatch
):
    monkeypatch.delenv("CLAUDE_CODE_TMPDIR", raising=False)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert is_bundled_skill_file(f"/tmp/claude-{os.getuid()}/bundled-skills/dataviz/SKILL.md")


def test_a_git_that_only_offers_to_install_itself_counts_as_missing(tmp_path, monkeypatch):
    write(tmp_path, {"bin/git": "#!/bin/sh\nexit 1\n", "project/data.csv": "a\n"})
    (tmp_path / "bin/git").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    assert not program.is_installed()
    assert not uncommitted.is_repository(tmp_path / "project")
    assert list_files(tmp_path / "project").paths == "data.csv"


def test_the_demos_environment_has_what_windows_programs_need(tmp_path, monkeypatch):
    monkeypatch.setenv("SYSTEMROOT", r"C:\Windows")
    with ScriptedModel() as model, monkeypatch.context() as windows:
        windows.setattr(sys, "platform", "win32")
        environment = model.clean_env(tmp_path)
    assert (environment["SYSTEMROOT"], environment["USERPROFILE"]) == (r"C:\Windows", str(tmp_path))


def test_codex_gets_the_users_files_without_the_right_to_make_symbolic_links(tmp_path, monkeypatch):
    def refuse(_original, link, *_, **__):
        raise FileExistsError if Path(link).exists() else OSError(22, "A privilege is not held")

    users, ours = tmp_path / "users", tmp_path / "ours"
    write(users, {"auth.json": "{}", "AGENTS.md": "Old.", "skills/plot/SKILL.md": "Plot."})
    monkeypatch.setenv("CODEX_HOME", str(users))
    with monkeypatch.context() as windows:
        windows.setattr(os, "symlink", refuse)
        windows.setattr(sys, "platform", "win32")
        home.prepare(ours)
        write(users, {"AGENTS.md": "New."})
        home.prepare(ours)
    assert (ours / "auth.json").samefile(users / "auth.json")
    assert [(ours / name).read_text() for name in ("AGENTS.md", "skills/plot/SKILL.md")] == [
        "New.",
        "Plot.",
    ]


def test_a_chat_resumes_from_a_windows_path_with_the_signs_that_cmd_reads(tmp_path, monkeypatch):
    transcript = tmp_path / "R&D 100%!^" / "chat.jsonl"
    spec = SessionSpec(Memory("a", "a"), tmp_path, False, "tag", (), (), "")
    options = Launcher(Path("claude.exe"), tmp_path, "").for_chat(spec, transcript, "")
    monkeypatch.setattr(platform, "system", lambda: "Windows")
    command = SubprocessCLITransport("", options)._build_command()
    assert command[command.index("--resume") + 1] == str(transcript)


@pytest.mark.parametrize(
    ("variables", "uses_a_device_code"),
    [
        ({"DISPLAY": ":0"}, False),
        ({"DISPLAY": ":0", "SSH_CONNECTION": "a 1 b 2"}, True),
        ({}, True),
    ],
)
def test_codex_signs_in_by_device_code_only_away_from_the_users_desktop(
    start_server, variables, uses_a_device_code
):
    status = start_server(env=variables).json("GET", "panel/engine?name=codex")
    assert ("--device-auth" in status["login_command"]) == uses_a_device_code
