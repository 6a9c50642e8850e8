"""The tool that creates a notebook."""

import asyncio

from pydantic import Field

from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.documents.locations import NotebookLocation
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool


class NotebookCreate(NotebookTool):
    """Create an empty notebook, and any missing folders. It never overwrites a file."""

    tool_name = "notebook_create"
    tool_kind = "edit"
    tool_title = "Create notebook"

    kernel: str | None = Field(None, description="A kernel's name. Omit it for the default.")

    async def locate(self, context: NotebookContext) -> NotebookLocation:
        """The path as given: a notebook that once had this name is not meant."""
        return await asyncio.to_thread(context.notebooks.locator.locate, context.folder / self.path)

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        notebooks, location = context.notebooks, call.document.location
        spec = await notebooks.kernels.specs.named(self.kernel)
        if not await asyncio.to_thread(location.file.exists):
            await notebooks.kernels.release(location)
        await notebooks.documents.create(location, spec.as_metadata())
        document = notebooks.documents.at(location)
        await context.news(document).created()
        notebooks.work.report(context.chat.id, "create", document)
        return ToolReply(f"Created, with no cells, for the kernel {spec.display_name}.")
