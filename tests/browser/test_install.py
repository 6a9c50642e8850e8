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

pytestmark = pytest.mark.timeout(600)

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


def test_a_chat_runs_from_the_wheel_and_from_a_git_url(tmp_path, new_context, model, pytestconfig):
    repository, tools, python = tmp_path / "copy", tmp_path / "tools", tmp_path / "venv/bin/python"
    commit_copy(pytestconfig.rootpath, repository)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    tools.mkdir()
    for name in BARE_TOOLS:
        (tools / name).symlink_to(shutil.which(name))

    def pip(*arguments):
        # pip and npm keep the machine's settings, which say how to reach the registries.
        run(python, "-m", "pip", *arguments, env={**os.environ, "PATH": str(tools)}, cwd=tmp_path)

    def chat_in(name):
        with Server(tmp_path / name, model, python=python) as server:
            lab = Lab(new_context(), server).open()
            lab.sidebar().ask(model.script(say(f"From the {name}, with $x$.")))
            inline = lab.inline()
            expect(inline.log).to_contain_text(f"From the {name}")
            expect(inline.log.locator(".katex")).to_be_visible()

    pip("install", "--no-compile", f"git+{repository.as_uri()}")
    chat_in("git URL")

    pip("uninstall", "--yes", "paddock-jupyter")
    assert list((tmp_path / "venv").glob("**/paddock*")) == []
    pip("wheel", "--no-deps", "--wheel-dir", "wheels", repository)
    shutil.rmtree(repository)
    pip("install", *(tmp_path / "wheels").glob("*.whl"))
    chat_in("wheel")
