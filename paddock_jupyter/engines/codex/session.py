"""One chat as a thread of the shared process: which turn runs, and how it ends."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field

from paddock_jupyter.engines import processes, wording
from paddock_jupyter.engines.codex import failures, settings
from paddock_jupyter.engines.codex.account import Account
from paddock_jupyter.engines.codex.app_server import AppServer, Json, RefusedError
from paddock_jupyter.engines.codex.calls import Calls
from paddock_jupyter.engines.codex.memory import Record, Records
from paddock_jupyter.engines.codex.replies import Replies
from paddock_jupyter.engines.jobs import DetachedJobs
from paddock_jupyter.engines.seam import (
    EngineError,
    Exited,
    Listener,
    Prompt,
    SessionSpec,
    TurnFinished,
)
from paddock_jupyter.protocol.base import Failure, Outcome
from paddock_jupyter.protocol.resources import SlashCommand

_CLOSE_SECONDS = 2
_OPENINGS = ("userMessage", "contextCompaction")
_OUTCOMES: dict[str, Outcome] = {"completed": "completed", "interrupted": "stopped"}


@dataclass
class _Turn:
    id: str
    model: str
    replies: Replies
    codex_id: str = ""
    stopping: bool = False
    begun: asyncio.Event = field(default_factory=asyncio.Event)
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class CodexSession:
    """`release` is called once, when it has closed."""

    def __init__(
        self,
        server: AppServer,
        account: Account,
        records: Records,
        spec: SessionSpec,
        *,
        listener: Listener,
        release: Callable[[], None],
    ) -> None:
        self._server = server
        self._account = account
        self._records = records
        self._spec = spec
        self._emit = listener.emit
        self._release = release
        self._calls = Calls(spec, listener, self._explain)
        self._jobs = DetachedJobs(spec.tag, listener.emit)
        self._record = Record("")
        self._turn: _Turn | None = None
        self._unreachable: set[str] = set()
        self._skills: list[Json] = []

    async def open(self) -> None:
        """A thread that is lost, or has other tools, is begun anew without its turns."""
        configured = await self._server.call("config/read", cwd=str(self._spec.folder))
        common = await asyncio.to_thread(settings.of_thread, self._spec, configured["config"])
        record = await asyncio.to_thread(self._records.find, self._spec.memory)
        tools = [tool.name for tool in self._spec.tools]
        if record and record.tools != tools:
            await asyncio.to_thread(self._records.discard, record)
            record = None
        try:
            if record:
                await self._call("thread/resume", record, excludeTurns=True, **common)
        except RefusedError:
            record = None
        if record is None:
            new = await self._server.call(
                "thread/start", **common, **settings.of_new_thread(self._spec)
            )
            record = Record(new["thread"]["id"], tools)
        self._record = record
        self._server.threads[record.thread_id] = self
        listed = await self._server.call("skills/list", cwds=[str(self._spec.folder)])
        self._skills = [s for place in listed["data"] for s in place["skills"] if s["enabled"]]

    async def remembered_turns(self) -> frozenset[str]:
        return frozenset(self._record.turns)

    async def window(self) -> int | None:
        return self._account.window

    async def commands(self) -> list[SlashCommand]:
        return [
            SlashCommand(name=skill["name"], description=skill["description"], argument_hint="")
            for skill in self._skills
        ]

    async def prompt(self, prompt: Prompt) -> None:
        if prompt.compact and not self._record.turns:
            return self._emit(TurnFinished(prompt.turn_id, "completed"))
        model = self._account.model(prompt.model)
        turn = self._turn = _Turn(prompt.turn_id, model["id"], Replies(model["id"], self._emit))
        try:
            if prompt.compact:
                await self._call("thread/compact/start")
            else:
                said = settings.input_of(prompt, {s["name"]: s["path"] for s in self._skills})
                how = settings.of_turn(prompt, model, has_sandbox=self._account.has_sandbox)
                await self._call("turn/start", input=said, **how)
        except EngineError:
            self._leave(turn)
            raise

    async def stop(self) -> None:
        turn = self._turn
        if turn:
            turn.stopping = True
            await turn.begun.wait()
            with suppress(RefusedError):  # it has ended meanwhile
                await self._call("turn/interrupt", turnId=turn.codex_id)
            await turn.ended.wait()
            # Codex forgets what it was in the middle of saying.
            if said := turn.replies.unfinished:
                content = [{"type": "output_text", "text": said}]
                message = {"type": "message", "role": "assistant", "content": content}
                await self._call("thread/inject_items", items=[message])
        self._calls.background_ended()
        await self._call("thread/backgroundTerminals/clean")
        await self._jobs.end(adopted_too=turn is None)

    async def close(self) -> None:
        self._jobs.close()
        try:
            with suppress(EngineError, TimeoutError):
                await asyncio.wait_for(self.stop(), _CLOSE_SECONDS)
            self._server.threads.pop(self._record.thread_id, None)
            self._server.withdraw_requests(self._record.thread_id)
            with suppress(EngineError):
                await self._call("thread/unsubscribe")
            await asyncio.to_thread(processes.end_tagged, self._spec.tag)
        finally:
            self._release()

    def notice(self, method: str, params: Json) -> None:
        turn = self._turn
        if method == "mcpServer/startupStatus/updated" and params["status"] == "failed":
            self._unreachable.add(params["name"])
        while turn and self._unreachable:
            for event in wording.failed_connection(self._unreachable.pop()):
                self._emit(event)
        if method == "item/completed":
            self._calls.completed(params["item"], stopping=bool(turn and turn.stopping))
        if turn is None or params.get("turnId", turn.codex_id) != turn.codex_id:
            return
        turn.replies.notice(method, params)
        if method == "item/started":
            self._calls.started(params["item"])
        elif method == "turn/started":
            turn.codex_id = params["turn"]["id"]
            turn.begun.set()
        elif method == "item/completed" and params["item"]["type"] in _OPENINGS:
            # A turn that is stopped before this leaves nothing in the thread.
            self._record.turns[turn.id] = turn.codex_id
            self._records.save(self._spec.memory, self._record)
        elif method == "turn/completed":
            self._finish(turn, params["turn"])

    async def answer(self, method: str, params: Json) -> Json:
        return await self._calls.answer(method, params)

    def exited(self, failure: Failure) -> None:
        if self._turn:
            self._leave(self._turn)
        self._emit(Exited(failure))

    async def _explain(self, reason: str) -> None:
        if reason and self._turn and not self._turn.stopping:
            said = [{"type": "text", "text": reason}]
            with suppress(RefusedError):
                await self._call("turn/steer", expectedTurnId=self._turn.codex_id, input=said)

    def _finish(self, turn: _Turn, report: Json) -> None:
        outcome = _OUTCOMES.get(report["status"], "failed")
        failure = failures.of_turn(report.get("error") or {}) if outcome == "failed" else None
        self._server.withdraw_requests(self._record.thread_id)
        self._calls.turn_ended(completed=not turn.stopping)
        self._emit(TurnFinished(turn.id, outcome, failure, turn.model, self._account.billing))
        if not turn.stopping:
            self._jobs.adopt()
        self._leave(turn)

    def _leave(self, turn: _Turn) -> None:
        self._turn = None
        turn.begun.set()
        turn.ended.set()

    async def _call(self, method: str, record: Record | None = None, **params: object) -> Json:
        return await self._server.call(
            method, threadId=(record or self._record).thread_id, **params
        )
