"""The path of every tool call: prepare, judge by the policy, ask, checkpoint, run."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from paddock_jupyter.access import policy
from paddock_jupyter.access.approvals import STOPPED, Approvals
from paddock_jupyter.access.calls import PreparedCall, prepare_action
from paddock_jupyter.background_tasks import BackgroundTasks
from paddock_jupyter.chats.writer import ChatWriter
from paddock_jupyter.engines.interface import (
    Answer,
    OwnCall,
    SessionSpec,
    ToolReply,
    ToolRequest,
)
from paddock_jupyter.protocol.events import ToolResult
from paddock_jupyter.turns.checkpoints import TurnCheckpoints
from paddock_jupyter.turns.dependencies import Dependencies

_ENGINE_ASKS = policy.Concern("The engine or its own settings ask about this.")
_WITHHELD = Answer(allowed=False, reason="This chat's agent does not have that tool.")


@dataclass
class _OpenCall:
    request: ToolRequest
    call: PreparedCall
    is_allowed: bool = False


class ToolCalls:
    """The tool calls of one engine process, each known by its id from judging to its result."""

    def __init__(
        self,
        spec: SessionSpec,
        writer: ChatWriter,
        dependencies: Dependencies,
        *,
        approvals: Approvals,
        checkpoints: TurnCheckpoints,
        is_stopping: Callable[[], bool],
    ) -> None:
        self._folder = spec.folder
        self._withheld = spec.withheld
        self._writer = writer
        self._dependencies = dependencies
        self._approvals = approvals
        self._checkpoints = checkpoints
        self._is_stopping = is_stopping
        self._open: dict[str, _OpenCall] = {}
        # The ids of the calls that were sent to `ask` only because the budget is used up.
        self._over_budget: set[str] = set()
        self._running = BackgroundTasks()

    async def judge(self, request: ToolRequest) -> Answer | None:
        """Returns None if the user must be asked. An allowed change has its checkpoint."""
        if not isinstance(request, OwnCall):
            # Only preparing a command shows whether it counts as reading.
            entry = await self._prepare(request)
            if entry.call.kind in self._withheld:
                return _WITHHELD
        budgets = self._dependencies.budgets
        if not self._is_stopping() and await budgets.why_paused(self._writer.state):
            # Files may change during the pause, so the call is prepared again after it.
            self._open.pop(request.call_id, None)
            self._over_budget.add(request.call_id)
            return None
        return await self._apply_policy(await self._prepare(request))

    async def ask(self, request: ToolRequest) -> Answer:
        answer = STOPPED
        try:
            answer = await self._ask(request)
        finally:
            if not answer.allowed:
                self.forget(request.call_id)
        return answer

    async def _ask(self, request: ToolRequest) -> Answer:
        if request.call_id in self._over_budget:
            self._over_budget.remove(request.call_id)
            if not await self._approvals.wait_for_budget():
                return STOPPED
            if verdict := await self._apply_policy(await self._prepare(request)):
                return verdict
        entry = await self._prepare(request)
        entry.is_allowed = False
        # The policy may have allowed it already, and one of the user's own rules asks after all.
        await self._checkpoints.after_call(entry.call.id)
        concern = await self._concern(entry.call)
        if concern and concern.is_refusal:
            return Answer(allowed=False, reason=concern.reason)
        if self._writer.state.is_reviewer:
            return Answer(allowed=False, reason=policy.REVIEWER_ONLY_READS)
        answer = await self._approvals.ask(entry.call, concern or _ENGINE_ASKS)
        if answer.allowed:
            entry.call = replace(entry.call, was_approved=True)
            await self._checkpoints.before_call(entry.call, self._folder)
        if self._is_stopping():
            return STOPPED
        entry.is_allowed = answer.allowed
        return answer

    async def run(self, request: OwnCall) -> ToolReply:
        """Run a call of one of Paddock's own tools, exactly as it was allowed."""
        entry = self._open.get(request.call_id)
        if entry and entry.request != request:
            # One of the user's hooks has rewritten the arguments since they were judged.
            answer = await self.judge(request) or await self.ask(request)
            if not answer.allowed:
                return ToolReply(answer.reason, failed=True)
        entry = self._open.pop(request.call_id, None)
        if self._is_stopping():
            return ToolReply(STOPPED.reason, failed=True)
        if entry is None or not entry.is_allowed:
            return ToolReply("This call was never allowed, so it did not run.", failed=True)
        work = self._dependencies.toolbox.run(entry.call, self._writer.state, self._folder)
        return await self._running.track(work)

    def finish(self, result: ToolResult) -> None:
        """Paddock's own tools report the notebooks that they change. This does it for the rest."""
        entry = self._open.get(result.call_id)
        self.forget(result.call_id)
        if entry is None or entry.call.kind != "edit" or result.status != "succeeded":
            return
        if notebooks := [path for path in entry.call.paths if path.suffix == ".ipynb"]:
            report = self._dependencies.notebooks.work.report_files(
                self._writer.state.id, notebooks
            )
            self._running.start("Reporting a changed notebook", report)

    def forget(self, call_id: str) -> None:
        self._open.pop(call_id, None)
        self._over_budget.discard(call_id)

    async def cancel_running(self) -> None:
        await self._running.cancel()

    async def _prepare(self, request: ToolRequest) -> _OpenCall:
        """A call is prepared again only if one of the user's hooks has rewritten its input."""
        entry = self._open.get(request.call_id)
        if entry and entry.request == request:
            return entry
        chat = self._writer.state
        if isinstance(request, OwnCall):
            call = await self._dependencies.toolbox.prepare(request, chat, self._folder)
        else:
            call = await asyncio.to_thread(prepare_action, request, chat.open_turn, self._folder)
        entry = self._open[request.call_id] = _OpenCall(request, call)
        return entry

    async def _apply_policy(self, entry: _OpenCall) -> Answer | None:
        concern = await self._concern(entry.call)
        if concern is None and not await self._checkpoints.before_call(entry.call, self._folder):
            # An edit asks first if it cannot be rewound.
            concern = await self._concern(entry.call)
        if self._is_stopping():
            return STOPPED
        if concern is None:
            entry.is_allowed = True
            return Answer(allowed=True)
        if concern.is_refusal:
            return Answer(allowed=False, reason=concern.reason)
        return None

    async def _concern(self, call: PreparedCall) -> policy.Concern | None:
        chat, dependencies = self._writer.state, self._dependencies
        access = chat.access_now
        why_no_rewind = ""
        if (call.kind == "edit" or call.also_edits) and access == "edit":
            why_no_rewind = await self._checkpoints.why_no_rewind(self._folder, call.paths)
        scope = policy.Scope(
            self._folder,
            dependencies.private_paths,
            dont_ask=chat.dont_ask and dependencies.options.allow_dont_ask,
            grants=chat.grants,
            attached=list(map(dependencies.attachments.folder_of, chat.attachment_ids)),
            access=access,
            why_no_rewind=why_no_rewind,
            publishing=chat.publishing,
            is_reviewer=chat.is_reviewer,
        )
        return policy.concern(call, scope)
