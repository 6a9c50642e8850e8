"""Shows a chat's second opinions as things stand now, and sends findings to its agent."""

import asyncio
from collections.abc import Sequence
from uuid import uuid4

from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.opinions import Opinion, opinions_in
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.opinions.places import Places
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.errors import NotFoundError
from paddock_jupyter.protocol.opinions import Finding, SecondOpinion, ShownFinding
from paddock_jupyter.turns.service import Turns

_ASK_TO_CHECK = "Check whether this is right. If it is, correct it. If not, tell me why."


class Findings:
    def __init__(
        self, log: ChatLog, projects: Projects, notebooks: Notebooks, turns: Turns
    ) -> None:
        self._log = log
        self._projects = projects
        self._notebooks = notebooks
        self._turns = turns
        # Two tabs that send the same finding at once must send only one message.
        self._sending = asyncio.Lock()

    async def of_chat(self, chat_id: str) -> list[SecondOpinion]:
        chat = await self._log.get(chat_id)
        if not chat.has_opinions:
            return []
        conversation = await asyncio.to_thread(cuts.conversation, await self._log.events(chat_id))
        places = await self.places_of(chat)
        messages = [event for event in conversation if isinstance(event, events.FromUser)]
        return [
            await _shown(opinion, chat, messages, places) for opinion in opinions_in(conversation)
        ]

    async def send(self, chat_id: str, opinion_id: str, index: int) -> ChatState:
        """Send the finding as the user's message, unless the chat already has that message."""
        async with self._sending:
            opinion = next((o for o in await self.of_chat(chat_id) if o.id == opinion_id), None)
            if opinion is None or index >= len(opinion.findings):
                raise NotFoundError("This chat has no such finding. Its turn may be reverted.")
            shown = opinion.findings[index]
            if shown.is_sent:
                return await self._log.get(chat_id)
            place = f" in {shown.place}" if shown.place else ""
            opening = f"A second opinion from {opinion.reviewer.name} found this{place}:"
            text = f"{opening}\n\n{_quoted(shown.finding)}\n\n{_ASK_TO_CHECK}"
            return await self._turns.send(chat_id, commands.SendMessage(id=str(uuid4()), text=text))

    async def places_of(self, chat: ChatState) -> Places:
        workplace = await self._projects.workplace(chat, must_exist=False)
        return Places(self._notebooks, await asyncio.to_thread(workplace.folder.resolve))


async def _shown(
    opinion: Opinion, chat: ChatState, messages: Sequence[events.FromUser], places: Places
) -> SecondOpinion:
    started, ended = opinion
    shown = SecondOpinion(
        id=started.opinion_id, turn_id=started.turn_id, reviewer=started.reviewer, status="running"
    )
    if ended is None:
        return shown
    shown.status, shown.failure, shown.summary = ended.outcome, ended.failure, ended.summary
    # No flag is stored, so a finding whose message is reverted or unqueued can be sent again.
    sent = [message.text for message in messages if message.seq > ended.seq]
    sent += [queued.text for queued in chat.queue]
    for stored in ended.findings:
        renamed = await places.follow_renames(stored, ended.at)
        now = await places.locate(renamed)
        is_gone = _address(now.finding) != _address(renamed)
        finding = stored if is_gone else now.finding
        shown.findings.append(
            ShownFinding(
                finding=finding,
                place=finding.place,
                lab_path=None if is_gone else now.lab_path,
                is_gone=is_gone,
                is_sent=any(_quoted(stored) in text for text in sent),
            )
        )
    return shown


def _address(finding: Finding) -> tuple[str | None, str | None, int | None]:
    """A cell is still the same one when its number has changed."""
    return finding.path, finding.cell_id, finding.line


def _quoted(finding: Finding) -> str:
    """The message is the user's, so the reviewer's words in it are marked as a quotation."""
    return "\n".join(f"> {line}" for line in f"{finding.title}\n{finding.detail}".splitlines())
