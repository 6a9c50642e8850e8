"""Saving a closed notebook keeps what Jupyter's own save keeps, and mends what that tears."""

import logging

from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from harness.notebooks import NAME, saved_sources, tool
from paddock_jupyter.notebooks.documents import saving


def test_a_save_keeps_the_mode_and_both_kinds_of_link(agent):
    agent.write("old")
    agent.file.chmod(0o640)
    soft, hard = agent.folder / "soft.ipynb", agent.folder / "hard.ipynb"
    soft.symlink_to(NAME)
    agent.succeeds(tool("cell_edit", soft.name, cell_id="c0", source="first"))
    assert soft.is_symlink()
    assert (saved_sources(agent.file), agent.file.stat().st_mode & 0o777) == (["first"], 0o640)
    hard.hardlink_to(agent.file)
    agent.succeeds(tool("cell_edit", cell_id="c0", source="second"))
    assert saved_sources(hard) == ["second"]


async def test_a_save_runs_jupyters_hooks_and_emits_its_event(tmp_path):
    contents = AsyncLargeFileManager(root_dir=str(tmp_path))
    heard = []
    contents.register_pre_save_hook(lambda model, **_: model.update(content="changed"))
    contents.register_post_save_hook(lambda os_path, **_: heard.append(os_path))
    contents.event_logger.add_modifier(
        schema_id=contents.event_schema_id,
        modifier=lambda schema_id, data: heard.append(data["action"]) or data,
    )
    contents.event_logger.register_handler(logging.NullHandler())
    await saving.save(contents, NAME, tmp_path / NAME, "text")
    assert (tmp_path / NAME).read_text() == "changed"
    assert str(tmp_path / NAME) in heard
    assert heard[-1] == "save"


def test_a_notebook_that_jupyter_tore_is_restored_from_its_backup(agent):
    agent.write("name = 'Zoë'")
    whole = agent.file.read_bytes()
    torn = whole[: whole.index("ë".encode()) + 1]
    (agent.folder / f".~{NAME}").write_bytes(whole)
    agent.file.write_bytes(torn)
    (outline,) = agent.succeeds(tool("notebook_outline"))
    assert "Zoë" in outline
    assert agent.file.read_bytes() == whole
    assert (agent.folder / f"{NAME}.invalid").read_bytes() == torn


def test_a_save_in_progress_is_not_taken_for_a_torn_file(tmp_path):
    (tmp_path / f".~{NAME}").write_text("{}")
    with (tmp_path / NAME).open("w"):
        assert not saving.restore_from_backup(tmp_path / NAME)
    assert saving.restore_from_backup(tmp_path / NAME)
