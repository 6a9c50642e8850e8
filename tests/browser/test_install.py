"""Installs outside the checkout, as a user would, with nothing on PATH but Python and git."""

import os
import shutil
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from harness.lab import Lab
from harness.scripts import say
from harness.server import Server

pytestmark = pytest.mark.timeout(900)

# What the C toolchain, Node and the rest of /usr/bin would otherwise lend to the build.
BARE_TOOLS = ("git", "sh", "env", "uname")


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def commit_copy(checkout, repository):
    """The checkout as it is now, without what git ignores, as a repository of its own."""
    listed = run(
        "git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=checkout
    )
    for name in filter(None, listed.split("\0")):
        if (checkout / name).exists():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout / name, repository / name)
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*identity, "commit", "--no-gpg-sign", "-m", "Copy"]):
        run("git", *command, cwd=repository)


def test_a_chat_runs_from_a_wheel_that_a_git_url_builds(tmp_path, context, model, pytestconfig):
    repository, tools, python = tmp_path / "copy", tmp_path / "tools", tmp_path / "venv/bin/python"
    commit_copy(pytestconfig.rootpath, repository)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools.mkdir()
    for name in BARE_TOOLS:
        (tools / name).symlink_to(shutil.which(name))

    def pip(*arguments):
        # pip and npm keep the machine's settings, which say how to reach the registries.
        run(python, "-m", "pip", *arguments, env={**os.environ, "PATH": str(tools)}, cwd=tmp_path)

    pip("wheel", "--no-deps", "--wheel-dir", "wheels", f"git+{repository.as_uri()}")
    shutil.rmtree(repository)
    pip("install", "--no-compile", *(tmp_path / "wheels").glob("*.whl"))
    with Server(tmp_path / "server", model, python=python) as server:
        lab = Lab(context, server).open()
        lab.sidebar().ask(model.script(say("From the wheel, with $x$.")))
        inline = lab.inline()
        inline.ask(model.script(say("Inline, with $y$.")))
        expect(inline.log).to_contain_text("Inline")
        expect(inline.log.locator(".katex")).to_be_visible()

    pip("uninstall", "--yes", "paddock-jupyter")
    assert list((tmp_path / "venv").glob("**/paddock*")) == []
