"""One chat's requests that wait for the user: approvals, questions, plans and budget pauses."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal
from uuid import uuid4

from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.access.policy import Concern
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.interface import Answer
from paddock_jupyter.protocol.base import RequestKind
from paddock_jupyter.protocol.commands import AnswerRequest
from paddock_jupyter.protocol.errors import BadInputError
from paddock_jupyter.protocol.events import RequestClosed, RequestOpened

STOPPED = Answer(allowed=False, reason="The turn was stopped.")
_REQUEST_KINDS: dict[str, RequestKind] = {"question": "question", "plan": "plan"}


@dataclass(frozen=True)
class _Waiting:
    request: RequestOpened
    answer: asyncio.Future[Answer]


class Approvals:
    """No request opens while `is_stopping` returns True."""

    def __init__(
        self, writer: ChatWriter, budgets: Budgets, is_stopping: Callable[[], bool]
    ) -> None:
        self._writer = writer
        self._budgets = budgets
        self._is_stopping = is_stopping
        self._waiting: dict[str, _Waiting] = {}
        # Calls that reach the end of the allowance together show one card, not one each.
        self._budget_lock = asyncio.Lock()

    async def ask(self, call: PreparedCall, concern: Concern) -> Answer:
        """Show the call to the user, and wait for the answer however long it takes."""
        request = RequestOpened(
            request_id=str(uuid4()),
            kind=_REQUEST_KINDS.get(call.kind, "approval"),
            call_id=call.id,
            reason=concern.reason,
            grant=concern.grant,
            questions=list(call.questions),
            code=list(call.code),
            cell_numbers=list(call.cell_numbers),
            language=call.language,
        )
        return await self._wait_for(request)

    async def wait_for_budget(self, turn_id: str | None = None) -> bool:
        """If the chat's allowance is used up, wait until the user presses Continue.

        Returns False if the turn was stopped or has ended instead.
        """
        async with self._budget_lock:
            reason = await self._budgets.why_paused(self._writer.state)
            if self._is_stopping() or turn_id not in (None, *self._writer.state.open_turns):
                return False
            if not reason:
                return True
            pause = RequestOpened(request_id=str(uuid4()), kind="budget", call_id="", reason=reason)

            async def resume() -> None:
                if self.is_waiting(pause.request_id):
                    await self.answer(pause.request_id, AnswerRequest(decision="allow"))

            with self._budgets.paused(self._writer.state, resume):
                answer = await self._wait_for(pause)
            if answer.allowed and await self._budgets.why_paused(self._writer.state):
                await self._budgets.renew(self._writer.state)
            return answer.allowed

    def is_waiting(self, request_id: str) -> bool:
        return request_id in self._waiting

    async def answer(self, request_id: str, reply: AnswerRequest) -> None:
        """The decision is stored before the engine gets it. If storing fails, it is a denial."""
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
        answer = STOPPED
        try:
            await self._writer.append(closed)
            reason = "" if allowed else _denial_for_model(request.kind, reply.reason)
            answer = Answer(allowed, reason, closed.answers)
        finally:
            waiting.answer.set_result(answer)

    async def close_all(self, outcome: Literal["cancelled", "expired"]) -> None:
        closing, self._waiting = list(self._waiting.values()), {}
        try:
            await self._writer.append(*(_closed(waiting, outcome) for waiting in closing))
        finally:
            for waiting in closing:
                waiting.answer.set_result(STOPPED)

    async def _wait_for(self, request: RequestOpened) -> Answer:
        if self._is_stopping():
            return STOPPED
        waiting = _Waiting(request, asyncio.get_running_loop().create_future())
        self._waiting[request.request_id] = waiting
        try:
            await self._writer.append(request)
            return await asyncio.shield(waiting.answer)
        finally:
            # The request is still listed only if the engine withdrew its call.
            if self._waiting.pop(request.request_id, None):
                await self._writer.append(_closed(waiting, "cancelled"))


def _denial_for_model(kind: RequestKind, users_words: str) -> str:
    if kind == "plan" and users_words:
        return f"The user wants the plan changed. Call propose_plan again with this: {users_words}"
    if kind == "plan":
        return "The user rejected the plan. Change nothing, and end your turn."
    if users_words:
        return f"The user did not allow this. They said: {users_words}"
    return "The user did not allow this."


def _closed(waiting: _Waiting, outcome: Literal["cancelled", "expired"]) -> RequestClosed:
    return RequestClosed(request_id=waiting.request.request_id, outcome=outcome)
