"""The tool with which an agent starts a variant."""

from dataclasses import dataclass, replace
from pathlib import Path
from uuid import uuid4

from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.history.variants.service import Variants
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.registry import Documents
from paddock_jupyter.protocol import commands
from paddock_jupyter.protocol.commands import Words
from paddock_jupyter.protocol.errors import BadInputError, PaddockError
from paddock_jupyter.tools.base import Tool
from paddock_jupyter.tools.callers import Caller
from paddock_jupyter.tools.children import Children
from paddock_jupyter.turns.new_chats import AutomatedSender


@dataclass(frozen=True)
class VariantContext:
    variants: Variants
    documents: Documents
    children: Children
    chat: ChatState
    folder: Path


@dataclass(frozen=True, kw_only=True)
class VariantCall(PreparedCall):
    # It follows the notebook if the user renames it while the call waits for approval.
    document: Document


class NotebookVariant(Tool[VariantContext, VariantCall]):
    """Have a fork of this chat try another approach in a copy of the notebook and its variables.

    The user is asked first, and later compares the two.
    """

    tool_name = "notebook_variant"
    tool_kind = "other"
    tool_title = "Try a variant of"

    path: str = Field(description="The .ipynb file.")
    text: Words = Field(description="What the fork should try.")

    async def prepare(self, call: PreparedCall, context: VariantContext) -> VariantCall:
        if not self.path.lower().endswith(".ipynb") or "\0" in self.path:
            raise BadInputError(f"“{self.path}” is not a notebook: `path` must end in .ipynb.")
        chat, documents = context.chat, context.documents
        location = await documents.follow_renames(context.folder / self.path, chat.updated_at)
        document = documents.at(location)
        await context.variants.starter.check(chat, document)
        warning = (
            f"This starts another chat and another kernel, on a copy of {location.name}. All other "
            "files are shared."
        )
        fields = vars(replace(call, target=str(location.file), warning=warning))
        return VariantCall(**fields, document=document)

    async def run(self, call: VariantCall, context: VariantContext) -> ToolReply:
        variants, caller = context.variants, Caller(context.chat)
        async with context.children.reserve(context.chat):
            started = await variants.starter.start(
                context.chat.id, call.document, origin=caller.origin_of_child()
            )
        message = commands.SendMessage(id=str(uuid4()), text=self.text)
        try:
            await variants.turns.send(started.chat.id, message, by=AutomatedSender(caller.name))
        except PaddockError:
            await variants.records.end(started.chat.id, deletes_copy=True)
            await variants.chat_manager.delete(started.chat.id)
            raise
        name = Path(started.path).name
        return ToolReply(
            f"The variant has started, in {name} beside the original. Its chat, {started.chat.id}, "
            "works by itself, so do not change the copy or poll it. Tell the user that Compare "
            "shows the two side by side, and lets them adopt or discard it.",
            summary=f"Started {name}",
        )
