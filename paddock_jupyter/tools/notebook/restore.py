"""The tool that brings a notebook's variables back after its kernel has ended."""

from dataclasses import replace

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.outputs.rendering import cut
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool
from paddock_jupyter.tools.notebook.replies import ROOM_CHARACTERS

_WARNING = "This loads the saved variables into the kernel, in place of any with the same names."


class KernelRestore(NotebookTool):
    """After a crash or restart, load the variables that the kernel had at the end of the last turn.

    No cell runs. The user is always asked first.
    """

    tool_name = "kernel_restore"
    tool_kind = "run"
    tool_title = "Restore the variables of"

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        # This raises if there is nothing to ask the user about.
        await context.snapshots.restorer.find(prepared.document)
        return replace(prepared, warning=_WARNING, asks_every_time=True)

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        document, restorer = call.document, context.snapshots.restorer
        saved = await restorer.find(document, prefers_earlier_life=True)
        notebook = await document.read()
        channel = await context.notebooks.kernels.connect_or_start(
            document.location, notebook.kernel_name, notebook.language
        )
        await context.save_variables(channel, call)
        done = await restorer.restore(document, saved)
        lines = [f"`{one.name}` was not restored: {one.reason}." for one in done.variables_left_out]
        if lines:
            lines.append("To make those again, call cell_run with stale: true.")
        lines.append(f"Restored: {', '.join(done.variables) or 'nothing'}.")
        return ToolReply(cut("\n".join(lines), ROOM_CHARACTERS))
