"""Closed notebooks that the real Jupytext pairs with text files."""

import subprocess
import sys
import sysconfig
from pathlib import Path

import nbformat
import pytest

from harness import variants
from harness.chat import of_type
from harness.notebooks import (
    NAME,
    notebook_of,
    saved_sources,
    tool,
)
from harness.server import CLEAN_EXIT, NO_LANGUAGE_SERVERS, QUICK_START, Server

PREFIX = Path(sys.prefix, "jupytext")
PACKAGES = sysconfig.get_path("purelib", vars={"base": PREFIX})
ENV = {
    "PYTHONPATH": f"{PACKAGES}:{QUICK_START['PYTHONPATH']}",
    "JUPYTER_CONFIG_PATH": f"{PREFIX}/etc/jupyter:{CLEAN_EXIT['JUPYTER_CONFIG_PATH']}",
}


@pytest.fixture(scope="module")
def server(tmp_path_factory, model):
    with Server(tmp_path_factory.mktemp("jupytext"), model, NO_LANGUAGE_SERVERS, env=ENV) as server:
        yield server


def write_paired(agent, formats, *sources):
    notebook = notebook_of(*sources)
    notebook.metadata.kernelspec.language = "python"
    if formats:
        notebook.metadata.jupytext = {"formats": formats}
    nbformat.write(notebook, agent.file)


def jupytext(agent, *arguments):
    command = [sys.executable, "-m", "jupytext", *arguments]
    subprocess.run(command, cwd=agent.folder, env=agent.server.env, check=True)


def as_lab_opens(agent):
    """Jupytext takes the sources from the text file, and refuses one that is out of date."""
    path = agent.file.relative_to(agent.server.root)
    cells = agent.server.jupyter("GET", f"contents/{path}")["content"]["cells"]
    return [(cell["source"], [o["text"] for o in cell.get("outputs", [])]) for cell in cells]


@pytest.mark.parametrize(
    ("formats", "config_name", "config", "text_name"),
    [
        ("ipynb,md:myst", None, None, "work.md"),
        (None, "jupytext.toml", 'formats = "ipynb,py:percent"', "work.py"),
        (None, "pyproject.toml", '[tool.jupytext]\nformats = "ipynb,text//py"', "text/work.py"),
    ],
    ids=["metadata", "jupytext.toml", "pyproject.toml"],
)
def test_both_files_stay_in_step_and_are_rewound(formats, config_name, config, text_name, agent):
    if config:
        (agent.folder / config_name).write_text(config)
    write_paired(agent, formats, "print('old')", "print('second')")
    jupytext(agent, "--sync", NAME)
    text_file = agent.folder / text_name
    before = (agent.file.read_bytes(), text_file.read_bytes())

    agent.succeeds(tool("cell_edit", cell_id="c0", source="print('new')", run=True))
    assert text_file.read_bytes() == before[1].replace(b"'old'", b"'new'")
    assert as_lab_opens(agent) == [("print('new')", ["new\n"]), ("print('second')", [])]
    (changed,) = of_type(agent.events, "files_changed")
    assert set(changed["paths"]) == {NAME, text_name}
    agent.chat.do(f"turns/{changed['turn_id']}/rewind")
    assert (agent.file.read_bytes(), text_file.read_bytes()) == before
    assert as_lab_opens(agent) == [("print('old')", []), ("print('second')", [])]

    text_file.write_text(text_file.read_text().replace("'second'", "'by hand'"))
    outline, _ = agent.succeeds(tool("notebook_outline"), tool("cell_run", all=True))
    assert "by hand" in outline
    assert saved_sources(agent.file) == ["print('old')", "print('by hand')"]
    assert as_lab_opens(agent) == [("print('old')", ["old\n"]), ("print('by hand')", ["by hand\n"])]


def test_an_edit_of_the_text_file_during_a_run_is_kept(agent):
    edits = "with open('work.py', 'a') as file:\n    file.write('\\n# %%\\ntheirs = 1\\n')"
    write_paired(agent, "ipynb,py:percent", "print('a')", edits, "print('b')")
    agent.succeeds(tool("cell_insert", source="print('c')"), tool("cell_run", all=True))
    assert as_lab_opens(agent) == [
        ("print('a')", ["a\n"]),
        (edits, []),
        ("print('b')", ["b\n"]),
        ("print('c')", ["c\n"]),
        ("theirs = 1", []),
    ]


def test_a_new_notebook_gets_the_cells_of_its_text_file(agent):
    (agent.folder / "jupytext.toml").write_text('formats = "ipynb,py:percent"')
    (agent.folder / "work.py").write_text("# %%\nprint('mine')\n")
    agent.succeeds(tool("notebook_create"), tool("cell_run", all=True))
    assert as_lab_opens(agent) == [("print('mine')", ["mine\n"])]


def test_a_configuration_in_python_is_read_and_never_run(agent):
    ran = agent.folder / "ran"
    config = f"c.formats = 'ipynb,py:percent'\nopen({str(ran)!r}, 'w').close()"
    (agent.folder / ".jupytext.py").write_text(config)
    write_paired(agent, None, "old")
    agent.succeeds(tool("cell_edit", cell_id="c0", source="new"))
    assert not ran.exists()
    assert (agent.folder / "work.py").read_text().endswith("# %%\nnew\n")


def test_a_paired_file_outside_the_project_needs_approval(agent):
    write_paired(agent, "ipynb,../elsewhere//py:percent", "old")
    agent.begin(tool("cell_edit", cell_id="c0", source="new"))
    assert "outside" in agent.chat.request()["reason"]
    agent.chat.answer("deny")
    agent.finish()
    assert saved_sources(agent.file) == ["old"]
    assert not (agent.server.root / "elsewhere").exists()


def test_a_paired_file_that_the_checkpoint_leaves_out_needs_approval(agent):
    subprocess.run(["git", "init", "-q"], cwd=agent.folder, env=agent.server.env, check=True)
    (agent.folder / ".gitignore").write_text("*.py")
    write_paired(agent, "ipynb,py:percent", "old")
    agent.begin(tool("cell_edit", cell_id="c0", source="new"))
    assert "cannot be rewound" in agent.chat.request()["reason"]
    agent.chat.answer("allow")
    agent.finish()
    assert (agent.folder / "work.py").read_text().endswith("# %%\nnew\n")


@pytest.mark.parametrize("is_in_metadata", [True, False])
def test_a_variant_writes_the_originals_text_file_only_when_it_is_adopted(is_in_metadata, agent):
    formats = "ipynb,py:percent"
    if not is_in_metadata:
        (agent.folder / "jupytext.toml").write_text(f'formats = "{formats}"')
    write_paired(agent, formats if is_in_metadata else None, "print('old')")
    jupytext(agent, "--sync", NAME)
    agent.chat.exchange("one")
    text_file, files = agent.folder / "work.py", variants.files_in(agent.folder)
    before = text_file.read_text()

    variant = variants.start(agent)
    variant.succeeds(variant.tool("cell_edit", cell_id="c0", source="print('new')", run=True))
    assert text_file.read_text() == before
    adopted = variant.adopt()
    assert text_file.read_text() == before.replace("'old'", "'new'")
    assert as_lab_opens(agent) == [("print('new')", ["new\n"])]
    variant.discard()
    agent.chat.do(f"turns/{adopted['id']}/rewind")
    assert (text_file.read_text(), variants.files_in(agent.folder)) == (before, files)
