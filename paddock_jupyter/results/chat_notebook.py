"""A chat as a notebook: its prose as Markdown, and the code that ran as cells with outputs."""

import asyncio
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import nbformat

from paddock_jupyter.chats.export import blocks, escaped, fenced_block
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.protocol import events
from paddock_jupyter.protocol.notebooks import Json
from paddock_jupyter.results.agent_runs import AgentRun
from paddock_jupyter.results.service import Results


@dataclass(frozen=True)
class _Kernel:
    name: str = "python3"
    language: str = "python"


async def chat_as_notebook(
    title: str, conversation: Sequence[events.Event], results: Results, notebooks: Notebooks
) -> str:
    turn_ids = [event.turn_id for event in conversation if isinstance(event, events.TurnStarted)]
    calls = {event.call_id for event in conversation if isinstance(event, events.ToolCall)}
    runs = [run for run in await results.agent_runs(turn_ids) if run.call_id in calls]
    files = dict.fromkeys(run.file for run in runs)
    kernels = {file: await _kernel_of(file, notebooks) for file in files}
    return await asyncio.to_thread(_write, title, conversation, runs, kernels)


async def _kernel_of(file: Path, notebooks: Notebooks) -> _Kernel:
    """A notebook that can no longer be read is taken to have been in Python."""
    usual = _Kernel()
    with suppress(NotebookError):
        location = await asyncio.to_thread(notebooks.locator.locate, file)
        notebook = await notebooks.documents.at(location).read()
        name = notebook.kernel_name or usual.name
        # Until Lab saves a notebook, the kernel's name may be all that tells its language.
        guess = usual.language if name == usual.name else name
        return _Kernel(name, (notebook.language or guess).lower())
    return usual


def _write(
    title: str,
    conversation: Sequence[events.Event],
    runs: Sequence[AgentRun],
    kernels: Mapping[Path, _Kernel],
) -> str:
    runs_of_call = defaultdict(list)
    for run in runs:
        runs_of_call[run.call_id].append(run)
    writer = _NotebookWriter(kernels)
    for block in blocks(title, conversation, runs_of_call):
        if block.call_id:
            for run in runs_of_call[block.call_id]:
                writer.add_run(run)
        # Among cells that ran, a suggestion would be taken for one, and run by Run All.
        elif block.python is not None and not runs:
            writer.add_code(block.python, count=None, outputs=[], metadata={})
        else:
            writer.add_markdown(block.markdown)
    return writer.text()


class _NotebookWriter:
    """The notebook gets the first of `kernels`, which are those of the notebooks that were used."""

    def __init__(self, kernels: Mapping[Path, _Kernel]) -> None:
        self._kernels = kernels
        self._kernel = next(iter(kernels.values()), _Kernel())
        self._cells: list[Json] = []
        self._last_file: Path | None = None
        self._count = 0

    def add_markdown(self, markdown: str) -> None:
        if self._cells and self._cells[-1]["cell_type"] == "markdown":
            self._cells[-1]["source"] += f"\n\n{markdown}"
        else:
            self._cells.append({"cell_type": "markdown", "metadata": {}, "source": markdown})

    def add_code(
        self, code: str, *, count: int | None, outputs: list[Json], metadata: Json
    ) -> None:
        cell = {"cell_type": "code", "metadata": metadata, "source": code}
        self._cells.append({**cell, "execution_count": count, "outputs": outputs})

    def add_run(self, run: AgentRun) -> None:
        if run.file != self._last_file:
            self.add_markdown(f"*In the kernel of {escaped(run.file.name)}:*")
            self._last_file = run.file
        if self._kernels[run.file].language != self._kernel.language:
            self.add_markdown(fenced_block(run.code))
            if run.outputs:
                self.add_markdown(fenced_block(render(run.outputs).text))
            return
        self._count += 1
        outputs = [
            output | {"execution_count": self._count} if "execution_count" in output else output
            for output in run.outputs
        ]
        # The chat went on after the failure, and with this tag Run All does too.
        metadata = {"tags": ["raises-exception"]} if run.has_failed else {}
        self.add_code(run.code, count=self._count, outputs=outputs, metadata=metadata)

    def text(self) -> str:
        name = self._kernel.name
        label = "Python 3" if name == "python3" else name
        notebook = {
            "nbformat": 4,
            "nbformat_minor": 5,
            "metadata": {"kernelspec": {"name": name, "display_name": label}},
            "cells": [{**cell, "id": f"cell-{number}"} for number, cell in enumerate(self._cells)],
        }
        return f"{nbformat.writes(nbformat.from_dict(notebook))}\n"
