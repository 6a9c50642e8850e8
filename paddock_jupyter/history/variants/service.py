"""What the routes and the agent's tool do with variants."""

import asyncio
import os
from dataclasses import dataclass
from uuid import uuid4

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.history.chat_manager import ChatManager
from paddock_jupyter.history.variants import comparing
from paddock_jupyter.history.variants.adopting import Adoptions
from paddock_jupyter.history.variants.records import VariantRecords
from paddock_jupyter.history.variants.starting import VariantStarter
from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol import variants as wire
from paddock_jupyter.protocol.errors import PaddockError
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.results.service import Results
from paddock_jupyter.turns import new_chats
from paddock_jupyter.turns.service import Turns

_MAX_OFFERED_NOTEBOOKS = 6


@dataclass(frozen=True, kw_only=True)
class Variants:
    records: VariantRecords
    starter: VariantStarter
    adoptions: Adoptions
    log: ChatLog
    turns: Turns
    chat_manager: ChatManager
    projects: Projects
    results: Results
    agents: Agents
    options: ServerOptions

    async def all(self) -> list[wire.Variant]:
        """Those under this server's root, oldest first."""
        found = []
        for variant in await self.records.usable():
            path = (await self.records.document(variant.file)).location.path
            original_path = (await self.records.document(variant.original_file)).location.path
            if path and original_path:
                ids = variant.model_dump(include={"id", "group_id", "original_chat_id"})
                found.append(wire.Variant(**ids, path=path, original_path=original_path))
        return found

    async def notebooks_of(self, chat: ChatState, in_view: Document | None) -> list[str]:
        """The notebooks that the chat could make a variant of, the likeliest first."""
        folder, variants = (await self.projects.workplace(chat)).folder, await self.records.usable()
        own = [variant for variant in variants if variant.id == chat.id]
        files = [variant.file for variant in own]
        files += await self.results.views.files(chat.id, _MAX_OFFERED_NOTEBOOKS)
        if in_view:
            files.append(in_view.location.file)
        # These belong to the chats that work in them.
        others = {variant.file for variant in variants if variant.id != chat.id}
        others |= {variant.original_file for variant in own}
        paths = []
        for file in dict.fromkeys(files):
            path = (await self.records.document(file)).location.path
            is_offered = file.is_relative_to(folder) and file not in others
            if path and is_offered and await asyncio.to_thread(os.path.isfile, file):
                paths.append(path)
        return paths

    async def start(
        self, chat_id: str, notebook: Document, message_id: str | None
    ) -> wire.StartedVariant:
        await self.log.get(chat_id)
        if message_id is None:
            chat_id = await self._chat_working_in(notebook, chat_id)
        return await self.starter.start(chat_id, notebook, message_id)

    async def start_without_chat(
        self, notebook: Document, command: wire.StartVariantWithoutChat
    ) -> wire.StartedVariant:
        """The original gets an empty chat, in which an Adopt can later be rewound."""
        if chat_id := await self._chat_working_in(notebook, ""):
            return await self.starter.start(chat_id, notebook)
        allowed_settings.check(command, self.options, None)
        await self.projects.folder_of(command.project_id)
        name = notebook.location.name
        settings = command.model_dump(exclude={"path"})
        first_message = commands.SendMessage(id=str(uuid4()), text=name, **settings)
        created = await new_chats.chat_created(first_message, None, self.agents, self.options)
        chat = await self.log.create(str(uuid4()), [created, events.Titled(title=name)])
        try:
            return await self.starter.start(chat.id, notebook)
        except PaddockError:
            await self.chat_manager.delete(chat.id)
            raise

    async def compare(self, group_id: str) -> wire.Comparison:
        """It has no notebooks if the group's last variant has ended."""
        visible = {variant.id for variant in await self.all() if variant.group_id == group_id}
        variants = [variant for variant in await self.records.usable() if variant.id in visible]
        if not variants:
            return wire.Comparison(notebooks=[], rows=[], same_cells=0)
        original = await self.records.document(variants[0].original_file)
        copies = {variant.id: await self.records.document(variant.file) for variant in variants}
        return await comparing.compare(original, copies, self.results)

    async def discard(self, variant_id: str) -> ChatState:
        """The chat is only archived, since what was tried in it may be worth reading again."""
        await self.records.get(variant_id)
        await self.turns.stop(variant_id)
        await self.records.end(variant_id, deletes_copy=True)
        return await self.chat_manager.change(variant_id, commands.ChangeChat(archived=True))

    async def _chat_working_in(self, notebook: Document, chat_id: str) -> str:
        """The user may have a variant's chat open beside the original, or the other way round."""
        variants, file = await self.records.usable(), notebook.location.file
        for variant in variants:
            if variant.file == file:
                return variant.id
        for variant in variants:
            is_its_original = variant.original_file == file and chat_id in ("", variant.id)
            if is_its_original and (await self.log.find(variant.original_chat_id)).exists:
                return variant.original_chat_id
        return chat_id
