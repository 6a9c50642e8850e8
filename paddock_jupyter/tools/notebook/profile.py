"""The tool that profiles a table in a file."""

import asyncio
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.access.paths import possible_paths
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.tables.reports import Profile, profile_report
from paddock_jupyter.notebooks.workers import run_in_worker
from paddock_jupyter.tools.base import Tool
from paddock_jupyter.tools.notebook.base import NotebookContext
from paddock_jupyter.tools.notebook.replies import ROOM_CHARACTERS

# It is named and not imported, so that the server never loads DuckDB.
_PROFILER = "paddock_jupyter.notebooks.tables.files.profile_file"
_PROFILE_SECONDS = 120
_TABLE_SUFFIXES = (".csv", ".tsv", ".csv.gz", ".tsv.gz", ".parquet", ".pq")


def names_table_file(name: str) -> bool:
    return name.lower().endswith(_TABLE_SUFFIXES)


class TableProfile(Tool[NotebookContext, PreparedCall]):
    """Profile a CSV, TSV or Parquet file without loading it.

    Gives the row count, the first rows and each column's type, missing and distinct counts, and
    range or most frequent values. It needs no notebook or kernel.
    """

    tool_name = "table_profile"
    tool_kind = "read"
    tool_title = "Profile"

    path: str = Field(description="The file. A CSV may be gzipped.")
    encoding: str | None = Field(None, description="For a CSV that is not UTF-8, such as cp1252.")
    header_line: int | None = Field(None, ge=1, description="If a CSV begins with a title.")

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> PreparedCall:
        if "\0" in self.path:
            raise NotebookError("A path cannot contain a null character.")
        if self.path.lower().endswith(".ipynb"):
            raise NotebookError("For a table in a notebook's kernel, call kernel_variables.")
        paths = await asyncio.to_thread(
            possible_paths, [context.folder / self.path], context.folder
        )
        return replace(call, target=str(paths[0]), paths=paths)

    async def run(self, call: PreparedCall, context: NotebookContext) -> ToolReply:
        if await asyncio.to_thread(Path(call.target).is_dir):
            raise NotebookError(f"“{self.path}” is a folder. Name one of the files in it.")
        if not await asyncio.to_thread(Path(call.target).is_file):
            raise NotebookError(f"There is no file “{self.path}” in {context.folder}.")
        arguments = {
            "path": call.target,
            "encoding": self.encoding or "utf-8-sig",
            "header_line": self.header_line,
        }
        try:
            found = await run_in_worker(_PROFILER, arguments, _PROFILE_SECONDS)
        except NotebookError as error:
            raise NotebookError(f"“{self.path}” could not be profiled. {error}") from None
        return ToolReply(profile_report(self.path, Profile(**found), ROOM_CHARACTERS))
