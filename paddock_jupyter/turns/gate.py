"""Applies the access policy to one chat's tool calls, and holds those that wait for the user."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from uuid import uuid4

from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.seam import Action, Answer
from paddock_jupyter.protocol.base import RequestKind
from paddock_jupyter.protocol.commands import AnswerRequest
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.events import RequestClosed, RequestOpened
from paddock_jupyter.turns import policy
from paddock_jupyter.turns.budgets import Budgets
from paddock_jupyter.turns.protection import Protection
from paddock_jupyter.turns.toolbox import Toolbox

_DENIED = Answer(allowed=False, reason="The turn was stopped.")
_REQUEST_KINDS: dict[str, RequestKind] = {"question": "question", "plan": "plan"}
_USERS_OWN_RULE = policy.Concern("The engine or its own settings ask about this.")


@dataclass(frozen=True)
class _Waiting:
    request: RequestOpened
    answer: asyncio.Future[Answer]


class Gate:
    def __init__(
        self,
        writer: ChatWriter,
        attachments: Attachments,
        toolbox: Toolbox,
        protection: Protection,
        budgets: Budgets,
        private: Sequence[Path],
        allow_dont_ask: bool,
    ) -> None:
        self._writer = writer
        self._attachments = attachments
        self._toolbox = toolbox
        self._protection = protection
        self._budgets = budgets
        self._pausing = asyncio.Lock()
        # The calls that must ask for no other reason than the budget.
        self._paused: set[str] = set()
        self._private = private
        self._allow_dont_ask = allow_dont_ask
        self._waiting: dict[str, _Waiting] = {}
        # While a Stop is under way, nothing passes and nothing asks.
        self.shut = False

    async def judge(self, action: Action, folder: Path) -> Answer | None:
        """None if the user must be asked. A change that is allowed has its checkpoint."""
        if not self.shut and await self._budgets.why_paused(self._writer.state):
            self._paused.add(action.call_id)
            return None
        return await self._judge(action, folder)

    async def within_budget(self, turn_id: str | None = None) -> bool:
        """Waits for Continue if the allowance is used up. False if the turn ends instead."""
        async with self._pausing:
            reason = await self._budgets.why_paused(self._writer.state)
            if self.shut or turn_id not in (None, *self._writer.state.open_turns):
                return False
            if not reason:
                return True
            pause = RequestOpened(request_id=str(uuid4()), kind="budget", call_id="", reason=reason)

            async def release() -> None:
                if self.is_waiting(pause.request_id):
                    await self.answer(pause.request_id, AnswerRequest(decision="allow"))

            with self._budgets.pausing(self._writer.state, release):
                is_allowed = (await self._wait_for(pause)).allowed
            if is_allowed and await self._budgets.why_paused(self._writer.state):
                await self._budgets.renew(self._writer.state)
            return is_allowed

    async def _judge(self, action: Action, folder: Path) -> Answer | None:
        concern, paths = await self._concern(action, folder)
        if concern is None and not await self._cover(action, folder, paths):
            concern, _ = await self._concern(action, folder)
        if self.shut:
            return _DENIED
        if concern and concern.is_refusal:
            return Answer(allowed=False, reason=concern.reason)
        return None if concern else Answer(allowed=True)

    async def ask(self, action: Action, folder: Path) -> Answer:
        if action.call_id in self._paused:
            self._paused.remove(action.call_id)
            verdict = await self._judge(action, folder) if await self.within_budget() else _DENIED
            if verdict:
                return verdict
        concern, paths = await self._concern(action, folder)
        if concern and concern.is_refusal:
            return Answer(allowed=False, reason=concern.reason)
        answer = await self._ask(action, folder, concern or _USERS_OWN_RULE)
        if answer.allowed:
            await self._cover(action, folder, paths)
        return _DENIED if self.shut else answer

    async def _ask(self, action: Action, folder: Path, concern: policy.Concern) -> Answer:
        code = await self._toolbox.code_of(action, folder) if action.is_own else []
        if self.shut:
            return _DENIED
        request = RequestOpened(
            request_id=str(uuid4()),
            kind=_REQUEST_KINDS.get(action.kind, "approval"),
            call_id=action.call_id,
            reason=concern.reason,
            grant=concern.grant,
            questions=action.questions,
            code=code,
        )
        return await self._wait_for(request)

    async def _wait_for(self, request: RequestOpened) -> Answer:
        waiting = _Waiting(request, asyncio.get_running_loop().create_future())
        self._waiting[request.request_id] = waiting
        try:
            await self._writer.append(request)
            return await asyncio.shield(waiting.answer)
        finally:
            # Still there only if the engine withdrew the call.
            if self._waiting.pop(request.request_id, None):
                await self._writer.append(_closed(waiting, "cancelled"))

    def is_waiting(self, request_id: str) -> bool:
        return request_id in self._waiting

    async def answer(self, request_id: str, reply: AnswerRequest) -> None:
        """The decision is on the disk before the engine hears of it, or else it is a denial."""
        request = self._waiting[request_id].request
        allowed = reply.decision == "allow"
        if request.kind == "budget" and not allowed:
            raise BadInputError("decision: a paused chat can only go on, or be stopped")
        if allowed and len(reply.answers) != len(request.questions):
            raise BadInputError(f"answers: this request takes {len(request.questions)}")
        waiting = self._waiting.pop(request_id)
        closed = RequestClosed(
            request_id=request_id,
            outcome="allowed" if allowed else "denied",
            reason=reply.reason,
            granted=request.grant if allowed and reply.scope == "chat" else None,
            answers=reply.answers if allowed else [],
        )
        answer = _DENIED
        try:
            await self._writer.append(closed)
            answer = Answer(
                allowed, "" if allowed else _denial(request.kind, reply.reason), closed.answers
            )
        finally:
            waiting.answer.set_result(answer)

    async def close_all(self, outcome: Literal["cancelled", "expired"]) -> None:
        closing, self._waiting = list(self._waiting.values()), {}
        try:
            await self._writer.append(*(_closed(waiting, outcome) for waiting in closing))
        finally:
            for waiting in closing:
                waiting.answer.set_result(_DENIED)

    async def _concern(
        self, action: Action, folder: Path
    ) -> tuple[policy.Concern | None, list[Path]]:
        if action.is_own:
            action = await self._toolbox.examine(action, folder)
        paths = await asyncio.to_thread(policy.reached_paths, action, folder)
        state = self._writer.state
        access = "edit" if state.access == "guided" and state.is_plan_approved else state.access
        is_edit = action.kind == "edit" and access == "edit"
        scope = policy.Scope(
            folder,
            self._private,
            dont_ask=state.dont_ask and self._allow_dont_ask,
            grants=state.grants,
            attached=list(map(self._attachments.folder_of, state.attachment_ids)),
            access=access,
            uncovered=await self._protection.why_uncovered(folder, paths) if is_edit else "",
            publishing=state.publishing,
        )
        return policy.concern(action, paths, scope), paths

    async def _cover(self, action: Action, folder: Path, paths: list[Path]) -> bool:
        if not policy.changes_things(action):
            return True
        return await self._protection.cover(folder, paths, runs_code=action.kind != "edit")


def _denial(kind: RequestKind, said: str) -> str:
    """For the model."""
    if kind != "plan":
        return f"The user did not allow this.{f' They said: {said}' if said else ''}"
    if said:
        return f"The user wants the plan changed. Call propose_plan again with this: {said}"
    return "The user rejected the plan. Change nothing, and end your turn."


def _closed(waiting: _Waiting, outcome: Literal["cancelled", "expired"]) -> RequestClosed:
    return RequestClosed(request_id=waiting.request.request_id, outcome=outcome)
