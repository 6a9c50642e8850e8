"""Starts, stops and ends second opinions.

The reviewer is a hidden child chat, whose id is the opinion's. When its one turn has ended, its
report is written to the reviewed chat's log, and it is deleted.
"""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from uuid import uuid4

from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats import cuts
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.chats.opinions import opinions_in
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.history.chat_manager import ChatManager
from paddock_jupyter.opinions.brief import attachments_of, brief
from paddock_jupyter.opinions.changes import describe_changes
from paddock_jupyter.opinions.findings import Findings
from paddock_jupyter.opinions.report import ALLOWANCE_USED, ending_of
from paddock_jupyter.opinions.reviewers import reviewers_of
from paddock_jupyter.opinions.turns import FinishedTurn, finished_turn
from paddock_jupyter.protocol import commands, events
from paddock_jupyter.protocol.base import Origin
from paddock_jupyter.protocol.errors import (
    ConflictError,
    LimitError,
    NotFoundError,
    PaddockError,
    UnavailableError,
)
from paddock_jupyter.protocol.opinions import AskOpinion, Reviewer, ReviewerList
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns import preconditions
from paddock_jupyter.turns.new_chats import AutomatedSender
from paddock_jupyter.turns.pool import Pool
from paddock_jupyter.turns.service import Turns

_RETRY_SECONDS = 3


@dataclass(frozen=True, kw_only=True)
class SecondOpinions:
    log: ChatLog
    pool: Pool
    turns: Turns
    chat_manager: ChatManager
    findings: Findings
    engines: Engines
    budgets: Budgets
    attachments: Attachments
    checkpoints: Checkpoints
    options: ServerOptions
    background: BackgroundTasks

    async def reviewers(self, chat_id: str, turn_id: str) -> ReviewerList:
        return await reviewers_of(await self._turn(chat_id, turn_id), self.engines, self.options)

    async def start(self, chat_id: str, turn_id: str, wanted: AskOpinion) -> ChatState:
        """Start a review of the turn. If one is already running, this does nothing."""
        state, turn = await self.log.get(chat_id), await self._turn(chat_id, turn_id)
        reviewer = await self._available(turn, wanted)
        if await self.budgets.why_paused(state):
            raise LimitError(f"{ALLOWANCE_USED.message} {ALLOWANCE_USED.remedy}")
        message = await self._message(state, turn, reviewer)
        opinion_id = str(uuid4())
        async with self.pool.locked(chat_id) as chat:
            preconditions.check_in_use(chat.state)
            if turn_id in chat.state.open_opinions.values():
                return chat.state
            # The turn may have been reverted while the brief was being written.
            await self._turn(chat_id, turn_id)
            origin = Origin(kind="second_opinion", spawners=[*state.spawners, chat_id])
            by = AutomatedSender("Second opinion", origin, "Second opinion", chat.state)
            # The reviewer comes first, so that a crash cannot leave an opinion that nothing ends.
            await self.turns.send(opinion_id, message, by=by)
            await chat.commit(
                events.OpinionStarted(opinion_id=opinion_id, turn_id=turn_id, reviewer=reviewer)
            )
            return chat.state

    async def stop(self, chat_id: str, opinion_id: str) -> ChatState:
        """Returns once the opinion has ended. It does nothing to one that had already ended."""
        if opinion_id in (await self.log.get(chat_id)).open_opinions:
            with suppress(NotFoundError):
                await self.turns.stop(opinion_id)
                await self._finish(opinion_id)
        return await self.log.get(chat_id)

    async def stop_before_deleting(self, chat_id: str) -> None:
        chat = await self.log.get(chat_id)
        preconditions.check_between_turns(chat)
        for opinion_id in chat.open_opinions:
            await self.stop(chat_id, opinion_id)

    def observe(self, chat: ChatState, new_events: Sequence[events.Event]) -> None:
        for event in new_events:
            if chat.is_reviewer and isinstance(event, events.TurnEnded):
                self.background.start("Ending a second opinion", self._keep_finishing(chat.id))
            elif chat.is_reviewer and isinstance(event, events.RequestOpened):
                # This is a pause for the budget. Nobody sees the chat, so nobody would end it.
                self.background.start("Stopping a second opinion", self.turns.stop(chat.id))
            elif chat.open_opinions and isinstance(event, events.Reverted | events.Promoted):
                self.background.start("Stopping second opinions", self._stop_outdated(chat, event))

    async def finish_after_restart(self) -> None:
        """End the opinions whose reviewers ended while no server was there to notice."""
        for reviewer in await self.log.reviewers():
            self.background.start("Ending a second opinion", self._keep_finishing(reviewer.id))

    async def _turn(self, chat_id: str, turn_id: str) -> FinishedTurn:
        log = await self.log.events(chat_id)
        return await asyncio.to_thread(lambda: finished_turn(cuts.conversation(log), turn_id))

    async def _available(self, turn: FinishedTurn, wanted: AskOpinion) -> Reviewer:
        offered = await reviewers_of(turn, self.engines, self.options)
        for reviewer in offered.reviewers:
            if (reviewer.engine, reviewer.model) == (wanted.engine, wanted.model):
                return reviewer
        raise ConflictError(" ".join(["That reviewer is not available.", *offered.notes]))

    async def _message(
        self, chat: ChatState, turn: FinishedTurn, reviewer: Reviewer
    ) -> commands.SendMessage:
        changes = None
        # A turn that changed no file has no checkpoint, and an old one may have lost it.
        with suppress(PaddockError):
            step = await self.checkpoints.step(chat.id, turn.id)
            objects = self.checkpoints.store.objects
            changes = await asyncio.to_thread(describe_changes, step, objects)
        attached = []
        for file in attachments_of(turn)[: self.options.max_attachments]:
            with suppress(NotFoundError):
                attached.append((await self.attachments.get(file.id)).id)
        return commands.SendMessage(
            id=str(uuid4()),
            text=await asyncio.to_thread(brief, turn, changes, self.options.max_message_bytes),
            attachments=attached,
            project_id=chat.project_id,
            engine=reviewer.engine,
            model=reviewer.model,
            access="plan",
        )

    async def _stop_outdated(self, chat: ChatState, cause: events.Event) -> None:
        """Stop the reviews whose turn was reverted, or whose folder was moved."""
        conversation = await asyncio.to_thread(cuts.conversation, await self.log.events(chat.id))
        kept = {opinion.started.opinion_id for opinion in opinions_in(conversation)}
        for opinion_id in chat.open_opinions:
            if isinstance(cause, events.Promoted) or opinion_id not in kept:
                await self.stop(chat.id, opinion_id)

    async def _keep_finishing(self, opinion_id: str) -> None:
        """The reviewed chat may be busy in another server for a while, or the disk may be full."""
        while True:
            with suppress(ConflictError, UnavailableError):
                return await self._finish(opinion_id)
            await asyncio.sleep(_RETRY_SECONDS)

    async def _finish(self, opinion_id: str) -> None:
        """Each step can be repeated, so a crash or a second caller does no harm."""
        reviewer = await self.log.find(opinion_id)
        if not reviewer.exists or reviewer.status != "idle":
            return
        reviewed = await self.log.find(reviewer.spawners[-1])
        # The log is empty if another caller has finished meanwhile.
        log = await self.log.events(opinion_id)
        if reviewed.exists and log:
            await self._store(reviewed, ending_of(reviewer, log))
        with suppress(NotFoundError):
            await self.chat_manager.delete(opinion_id)

    async def _store(self, reviewed: ChatState, ended: events.OpinionEnded) -> None:
        places = await self.findings.places_of(reviewed)
        ended.findings = [(await places.locate(given)).finding for given in ended.findings]
        # The chat may be deleted at this very moment.
        with suppress(NotFoundError):
            async with self.pool.locked(reviewed.id) as chat:
                if ended.opinion_id in chat.state.open_opinions:
                    await chat.commit(ended)
