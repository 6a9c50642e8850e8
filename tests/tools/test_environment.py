"""The agent knows a notebook's kernel, can switch it, and can install packages for it."""

import inspect
import platform
import subprocess
import sys
import venv
from importlib.metadata import version
from importlib.util import find_spec

import nbformat
import pytest

from harness.chat import of_type
from harness.environments import (
    OTHER_ENVIRONMENT,
    installed_kernel,
    make_wheel,
    new_environment,
    only_from,
    site_packages,
)
from harness.notebooks import (
    Agent,
    end_sessions,
    notebook_of,
    run_cells,
    session_of,
    tool,
    user_at,
    waits_for,
)
from paddock_jupyter.notebooks.in_kernel import packages

PYTHON = f"Python {platform.python_version()}"
PREFIX = "import sys; print(sys.prefix)"


def code(text, path="work.ipynb"):
    return tool("kernel_run", path, code=text)


def test_the_agent_is_told_the_environment_once_for_each_life_of_a_kernel(agent, server):
    traces = "import sys; print('pandas' in sys.modules, len(In), 'describe_versions' in dir())"
    created, inserted, restarted, ran = agent.does(
        tool("notebook_create"),
        tool("cell_insert", source="1", run=True),
        tool("kernel_restart"),
        code(traces),
    )
    assert created.environment.startswith(f"the kernel is python3. It runs {PYTHON}, with ")
    assert f"pandas {version('pandas')}" in created.environment
    assert len(f"Environment: {created.environment}") < 400
    assert restarted.environment == created.environment
    assert (inserted.environment, ran.environment) == ("", "")
    assert ran.text.endswith("False 1 False")

    # Another chat is told too, even in Plan and while the kernel is busy.
    reader = server.chat(access="plan")
    reader.settings["project_id"] = agent.chat.get()["project_id"]
    with user_at(server, agent.file) as user:
        user.begin(f"print('busy', flush=True)\n{waits_for('never')}")
        user.wait_for_print("busy")
        outline, listing, switch, install = Agent(reader).does(
            tool("notebook_outline"),
            tool("kernel_choose"),
            tool("kernel_choose", name="python3"),
            tool("kernel_install", packages=["tides"]),
        )
        user.interrupt()
    assert outline.environment == created.environment
    assert f"the default, this notebook's: {PYTHON}, with pandas" in listing.text
    assert "This chat is in Plan" in switch.text
    assert "This chat is in Plan" in install.text


def test_a_notebook_that_names_a_missing_kernel_gets_one_for_its_language(agent, server):
    agent.write("1 + 1", kernel="python2")
    for name, language in [("conda-env-tides-py", "python"), ("shell", "bash"), ("stats", "R")]:
        notebook = notebook_of("1 + 1", kernel=name)
        notebook.metadata["language_info"] = {"name": language}
        nbformat.write(notebook, agent.folder / f"{language}.ipynb")
    with installed_kernel(server, "bash", sys.executable, language="bash"):
        old, conda, bash, missing = agent.does(
            run_cells("c0"),
            run_cells("c0", path="python.ipynb"),
            code("echo $((1 + 1))", "bash.ipynb"),
            run_cells("c0", path="R.ipynb"),
        )
    assert all(result.text.endswith("\n2") for result in (old, conda, bash))
    assert "“python2”, which is not installed, so the kernel is python3." in old.environment
    assert "“conda-env-tides-py”, which is not installed, so the kernel is" in conda.environment
    assert "so the kernel is bash. It runs bash" in bash.environment
    assert missing.failed
    assert "“stats” is not installed" in missing.text
    assert nbformat.read(agent.file, 4).metadata.kernelspec.name == "python2"


def test_jupyter_still_stops_after_a_kernel_whose_program_is_missing(start_server, tmp_path):
    server = start_server()
    agent = Agent(server.chat(dont_ask=True))
    agent.write("1")
    agent.succeeds(run_cells("c0"))
    with installed_kernel(server, "broken", tmp_path / "gone/python"):
        agent.begin(tool("kernel_choose", name="broken"))
        agent.chat.answer("allow")
        (broken,) = agent.finish()
    assert "“broken” did not start" in broken.text
    server.stop()
    assert "Kernel does not exist" not in server.log()


def test_switching_the_kernel_always_asks_and_keeps_the_old_one_if_it_fails(
    agent, server, tmp_path
):
    python = new_environment(tmp_path / "lean")
    venv.create(tmp_path / "empty", symlinks=True)
    agent.write(PREFIX)
    with (
        installed_kernel(server, "lean", python),
        installed_kernel(server, "broken", tmp_path / "gone/python"),
        installed_kernel(server, "empty", tmp_path / "empty/bin/python"),
    ):
        agent.begin(
            code("kept = 1"),
            tool("kernel_choose"),
            tool("kernel_choose", name="unheard-of"),
            tool("kernel_choose", name="broken"),
            tool("kernel_choose", name="empty"),
            code("kept"),
            tool("kernel_choose", name="lean"),
            run_cells("c0"),
        )
        agent.chat.answer("allow", scope="chat")
        agent.chat.answer("allow")
        card = agent.chat.request()
        agent.chat.answer("allow")
        _, listing, unknown, broken, empty, kept, switched, ran = agent.finish()
    assert "the kernel lean “Lean”" in card["reason"]
    assert not card.get("grant")
    assert len(of_type(agent.events, "request_opened")) == 3
    assert f"lean “Lean”: {PYTHON}, with pandas" in listing.text
    assert "“unheard-of” is not installed" in unknown.text
    assert "“broken” did not start" in broken.text
    assert "“empty” did not start" in empty.text
    assert kept.text.endswith("1")
    assert switched.environment.startswith("the kernel is lean.")
    assert "matplotlib" not in switched.environment
    assert ran.text.endswith(str(tmp_path / "lean"))
    metadata = nbformat.read(agent.file, 4).metadata
    assert (metadata.kernelspec.name, metadata.language_info.name) == ("lean", "python")
    assert session_of(server, agent.file)["kernel"]["name"] == "lean"
    assert [kernel["name"] for kernel in server.jupyter("GET", "kernels")].count("lean") == 1
    assert "empty" not in [kernel["name"] for kernel in server.jupyter("GET", "kernels")]


@pytest.mark.parametrize("engine", ["claude", "codex"])
def test_an_environment_in_the_chats_folder_starts_only_after_an_approval(server, engine):
    agent = Agent(server.chat(engine=engine))
    environment, started = agent.folder / "env", agent.folder / "started"
    python = new_environment(environment)
    (site_packages(environment) / "mark.pth").write_text(f"import os; open({str(started)!r}, 'w')")
    make_wheel(agent.folder, "tides", "1.0")
    agent.write("import tides; print(tides.__file__)", kernel="python2")
    with installed_kernel(server, "own", python, env=only_from(agent.folder)):
        agent.begin(
            tool("kernel_choose"),
            tool("kernel_choose", name="own"),
            tool("kernel_install", packages=["refused"]),
            tool("kernel_install", packages=["tides"]),
            run_cells("c0"),
        )
        agent.chat.request()
        assert not started.exists()
        for decision in ("allow", "deny", "allow", "allow"):
            agent.chat.answer(decision)
        listing, switched, _, installed, ran = agent.finish()
    end_sessions(server)
    assert started.exists()
    assert "own “Own”: python" in listing.text
    assert "“python2”, which is not installed, so the kernel is python3." in listing.environment
    assert switched.environment.startswith(f"the kernel is own. It runs {PYTHON}, with pandas ")
    assert f"Installed into {environment}: tides 1.0." in installed.text
    assert str(site_packages(environment) / "tides.py") in ran.text


@pytest.mark.parametrize("installer", ["pip", "uv behind a wrapper"])
def test_a_package_is_installed_into_the_kernels_environment(agent, server, tmp_path, installer):
    python = new_environment(tmp_path / "lean", with_pip=installer == "pip")
    program = [python] if installer == "pip" else ["/usr/bin/env", python]
    make_wheel(tmp_path, "tides", "1.0")
    newer = make_wheel(agent.folder, "tides", "2.0")
    (agent.folder / "pip.py").write_text("raise SystemExit('This is not the real pip.')")
    agent.write("import tides; print(tides.VERSION)", kernel="lean")
    not_packages = ["--target=elsewhere", "tides; echo", "-r list.txt", "tides --pre"]
    with installed_kernel(server, "lean", *program, env=only_from(tmp_path)):
        agent.begin(
            run_cells("c0"),
            tool("kernel_install", packages=["tides>=1,<2"]),
            run_cells("c0"),
            tool("kernel_install", packages=[newer.name]),
            tool("kernel_install", packages=["no-such-tides"]),
            *(tool("kernel_install", packages=[text]) for text in not_packages),
        )
        cards = []
        for _ in range(3):
            cards.append(agent.chat.request())
            agent.chat.answer("allow", scope="chat")
        missing, installed, ran, upgraded, absent, *refused = agent.finish()
    assert "kernel_install installs it" in missing.text
    assert f"{PYTHON}, with pandas" in missing.environment
    assert cards[0]["code"] == ["pip install 'tides>=1,<2'"]
    assert cards[1]["code"] == [f"pip install {newer}"]
    assert "the environment of the kernel lean" in cards[0]["reason"]
    assert (str(python) in cards[0]["reason"]) == (installer == "pip")
    assert installed.text == f"Installed into {tmp_path / 'lean'}: tides 1.0. No restart is needed."
    assert ran.text.endswith("1.0")
    assert upgraded.text.endswith("tides 2.0. Until it restarts, the kernel keeps the old tides.")
    assert absent.failed
    assert "no-such-tides" in absent.text
    assert all("is not a package" in result.text for result in refused)
    assert (site_packages(tmp_path / "lean") / "tides.py").exists()
    assert find_spec("tides") is None


def test_an_environment_with_no_installer_gets_a_remedy(tmp_path):
    program = f"{inspect.getsource(packages)}\nprint(install(['tides'], None))"
    python = OTHER_ENVIRONMENT / "bin/python"
    env = {"HOME": str(tmp_path), "PATH": str(tmp_path)}
    printed = subprocess.check_output([python, "-c", program], env=env, text=True)
    assert f"The user can add pip with `{python} -m ensurepip`" in printed
