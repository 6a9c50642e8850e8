"""The tools that inspect, interrupt and restart a kernel that is already running."""

import asyncio
from abc import abstractmethod
from dataclasses import replace

from jupyter_core.utils import ensure_async
from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels import variables
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.notebooks.outputs.rendering import cut
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.profile import TableProfile, names_table_file
from paddock_jupyter.tools.notebook.replies import ROOM_CHARACTERS


class _NeedsRunningKernel(NotebookTool):
    @abstractmethod
    async def use_kernel(self, channel: Channel, context: NotebookContext) -> str: ...

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        channel = await context.notebooks.kernels.connect_if_running(call.document.location)
        if channel:
            return ToolReply(await self.use_kernel(channel, context))
        # Reading raises if the real trouble is a wrong path.
        await call.document.read()
        return ToolReply("This notebook has no kernel, and so no variables. cell_run starts one.")


class KernelVariables(_NeedsRunningKernel):
    """List the variables in the notebook's live kernel, with their types and shapes.

    With `name`, describe that one. A pandas, Polars or Arrow table is profiled: its first rows and
    each column's type, missing and distinct counts, and range or most frequent values. It needs no
    approval and works while a cell runs. Python kernels only.
    """

    tool_name = "kernel_variables"
    tool_kind = "read"
    tool_title = "Inspect variables of"

    name: str | None = Field(None, description="A variable's name, not an expression.")

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        if names_table_file(self.path):
            raise NotebookError(f"“{self.path}” is a table in a file. Call table_profile with it.")
        prepared = await super().prepare(call, context)
        if file_tool := self._file_tool():
            about_file = await file_tool.prepare(call, context)
            return replace(prepared, target=about_file.target, paths=about_file.paths)
        return prepared

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        if file_tool := self._file_tool():
            return await file_tool.run(call, context)
        return await super().carry_out(call, context)

    async def use_kernel(self, channel: Channel, context: NotebookContext) -> str:
        # An object's `__repr__` is the user's code, which must not run while the chat only reads.
        may_call_repr = context.chat.access_now == "edit"
        text = await variables.describe(
            channel, self.name, ROOM_CHARACTERS, may_call_repr=may_call_repr
        )
        return cut(text, ROOM_CHARACTERS)

    def _file_tool(self) -> TableProfile | None:
        """No variable has a dot in its name, so a name such as sales.csv means the file."""
        return TableProfile(path=self.name) if self.name and names_table_file(self.name) else None


class KernelInterrupt(_NeedsRunningKernel):
    """Interrupt whatever the notebook's kernel is running, even a cell of the user's.

    Its variables stay.
    """

    tool_name = "kernel_interrupt"
    tool_kind = "run"
    tool_title = "Interrupt the kernel of"

    async def use_kernel(self, channel: Channel, context: NotebookContext) -> str:
        context.notebooks.kernels.check_not_waiting_for_chat(channel)
        await ensure_async(channel.manager.interrupt_kernel())
        return "The kernel was interrupted. Its variables are as they were."


class KernelRestart(_NeedsRunningKernel):
    """Restart the notebook's kernel. All its variables are lost, the user's too.

    To find out whether a notebook runs from the top, use notebook_check instead.
    """

    tool_name = "kernel_restart"
    tool_kind = "run"
    tool_title = "Restart the kernel of"

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        await context.save_variables_before_ending(call)
        return await super().carry_out(call, context)

    async def use_kernel(self, channel: Channel, context: NotebookContext) -> str:
        kernels = context.notebooks.kernels
        kernels.check_not_waiting_for_chat(channel)
        await asyncio.shield(kernels.restart(channel))
        return "The kernel was restarted. It has no variables until cells are run again."
