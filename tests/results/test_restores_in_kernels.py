"""The history that is stored with a snapshot of a real kernel, and the news of a restore."""

import asyncio
import time
from contextlib import asynccontextmanager
from types import SimpleNamespace

from jupyter_client.manager import AsyncKernelManager

from harness.restored_notebook import RestoredNotebook
from harness.waiting import until
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.news import NotebookNews
from paddock_jupyter.results.restores import Restore, Restores
from paddock_jupyter.results.views import NotebookView

DOCUMENT = object()


@asynccontextmanager
async def kernel_in(folder, model):
    manager = AsyncKernelManager(connection_file=str(folder / "kernel.json"))
    # A Jupyter server keeps this up to date for its kernels.
    manager.execution_state = "idle"
    await manager.start_kernel(env=model.clean_env(folder / "home"), cwd=str(folder))
    client = manager.client()
    client.start_channels()
    try:
        await client.wait_for_ready(timeout=60)
        yield manager, client
    finally:
        client.stop_channels()
        await manager.shutdown_kernel(now=True)


async def history_at(life, next_count):
    history = await Restores().history_at(life, DOCUMENT, next_count)
    return history, [(run.count, run.code) for run in history.runs]


async def hear(life, code):
    await asyncio.to_thread(until, lambda: code in [one.run.code for one in life.record.entries])


def test_a_history_has_what_ran_before_the_snapshot_and_nothing_later(tmp_path, model):
    async def story():
        async with kernel_in(tmp_path, model) as (manager, client):
            await client.execute_interactive("a = [1]")
            life = KernelLife(manager)
            try:
                await life.wait_for_history(is_free=True)
                await client.execute_interactive("b = 2")
                # It is published with the count of the next cell, but does not use it up.
                await client.execute_interactive("a.append(2)", store_history=False)
                await hear(life, "a.append(2)")
                before = [(1, "a = [1]"), (2, "b = 2"), (None, "a.append(2)")]
                assert (await history_at(life, 3))[1] == before

                await client.execute_interactive("b = 3")
                await hear(life, "b = 3")
                history, runs = await history_at(life, 3)
                assert runs == before

                Restores().record_restore(life, DOCUMENT, Restore(history, 4, restored={"b"}))
                await client.execute_interactive("b")
                await hear(life, "b")
                _, runs = await history_at(life, 5)
                assert runs == [*before, (3, "b = 3"), (None, ""), (4, "b")]
            finally:
                life.close()

    asyncio.run(story())


def news_of(notebook, view):
    """What a chat with this view is told, apart from the cells' edits and states."""
    life = SimpleNamespace(id="new life", record=notebook.record)
    found = SimpleNamespace(life=life, notebook=SimpleNamespace(cells=[]), states={})

    async def assess(_document):
        return found

    async def get(_chat_id, _document):
        return view

    results = SimpleNamespace(assess=assess, views=SimpleNamespace(get=get))
    chat = SimpleNamespace(id="chat", memory=SimpleNamespace(id=view.reader))
    return asyncio.run(NotebookNews(results, chat, notebook).since_last_turn()).text.splitlines()


def test_the_agent_hears_of_a_restore_but_not_of_the_runs_that_came_with_it():
    view = NotebookView(reader="memory", at=0, life_id="old life", digests={})
    notebook = RestoredNotebook.ran("a = b = con = 1")
    saved = notebook.moment()
    notebook.restart()
    notebook.restore(saved, restored={"a", "b"}, lost={"con"}, is_whole=True)
    assert news_of(notebook, view) == [
        "- A new kernel was given the variables of a snapshot. No cell ran. "
        "Could not restore these variables: `con`."
    ]
    view.at, view.life_id = time.time(), "new life"
    notebook.restore(saved, restored={"b", "a"}, removed={"c"})
    assert news_of(notebook, view) == [
        "- Restored these variables from a snapshot, running no cell: `a`, `b`. "
        "Removed these variables: `c`."
    ]
