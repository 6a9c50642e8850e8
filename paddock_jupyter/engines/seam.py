"""What the rest of Paddock knows of an engine."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

from paddock_jupyter.protocol.base import Billing, Failure, Outcome
from paddock_jupyter.protocol.events import Event, Question, ToolKind
from paddock_jupyter.protocol.resources import EngineStatus


class EngineError(Exception):
    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure.message} {failure.remedy}")
        self.failure = failure


@dataclass(frozen=True)
class SessionSpec:
    """What a process is started with. Every process that it leads to carries `tag`.

    A search through a folder must pass over the files whose names match `secret_names`.
    """

    chat_id: str
    folder: Path
    trusted: bool
    tag: str
    secret_names: tuple[str, ...]


@dataclass(frozen=True)
class Prompt:
    """`recap` tells the engine what it missed. Without a `model` the last one goes on."""

    turn_id: str
    text: str
    recap: str
    model: str | None


@dataclass(frozen=True)
class Action:
    """A tool call as the access policy sees it.

    `target` is the path, command or address that its kind acts on. A `harmless` call touches
    nothing but the engine's own notes.
    """

    call_id: str
    tool: str
    title: str
    kind: ToolKind
    target: str = ""
    harmless: bool = False
    questions: list[Question] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    allowed: bool
    reason: str = ""
    answers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OwnTurnBegan:
    """The engine began a turn that no prompt asked for."""

    turn_id: str


@dataclass(frozen=True)
class TurnFinished:
    turn_id: str
    outcome: Outcome
    failure: Failure | None = None
    model: str | None = None
    billing: Billing | None = None


@dataclass(frozen=True)
class Exited:
    """The process ended by itself. Nothing follows, and the session must still be closed."""

    failure: Failure


Signal = Event | OwnTurnBegan | TurnFinished | Exited
Verdict = Literal["allow", "ask", "deny"]


class Listener(Protocol):
    def emit(self, signal: Signal) -> None:
        """Called in true order, during turns and between them. Must not block or raise."""

    async def judge(self, action: Action) -> Verdict:
        """Called before every tool call, a sub-agent's too. Must not wait for a person."""

    async def ask(self, action: Action) -> Answer:
        """Called after the call's `tool_call` event. May wait for ever, and may be cancelled."""


class Session(Protocol):
    """One process with one chat loaded."""

    async def remembered_turns(self) -> frozenset[str]:
        """The ids of the prompts that are in the engine's memory."""

    async def prompt(self, prompt: Prompt) -> None:
        """Leads to one TurnFinished with the prompt's id, or to Exited. One prompt at a time."""

    async def stop(self) -> None:
        """End the turn with its commands, and wait for that. Between turns, end all commands."""

    async def close(self) -> None:
        """End the process and all that it started. Nothing is emitted afterwards."""


class Engine(Protocol):
    """Whatever cannot be done raises EngineError."""

    async def check(self) -> None:
        """Whether the program is there. Starts no process."""

    async def status(self) -> EngineStatus: ...

    async def open(self, spec: SessionSpec, listener: Listener) -> Session: ...

    async def forget(self, chat_id: str) -> None:
        """Delete the engine's memory of a chat that no session has loaded."""
