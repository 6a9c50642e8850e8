"""What the rest of Paddock knows of an engine."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from paddock_jupyter.protocol.agents import Connection
from paddock_jupyter.protocol.base import Access, Billing, Effort, Failure, Outcome
from paddock_jupyter.protocol.errors import UnavailableError
from paddock_jupyter.protocol.events import Event, Question, ToolKind, ToolResult
from paddock_jupyter.protocol.resources import EngineStatus, SlashCommand


class EngineError(UnavailableError):
    def __init__(self, failure: Failure) -> None:
        super().__init__(f"{failure.message} {failure.remedy}")
        self.failure = failure


@dataclass(frozen=True)
class Memory:
    """Names what an engine remembers of a chat. A revert or a clearing leads to a new one."""

    chat_id: str
    id: str


@dataclass(frozen=True)
class MemoryCut:
    """A place in a memory, before any of `later_turns`.

    With `last_turn` it lies inside that turn, after the prose blocks `said`. An engine that cannot
    find that place cuts before the turn, and is then told of it in a recap.
    """

    later_turns: frozenset[str] = frozenset()
    last_turn: str | None = None
    said: tuple[str, ...] = ()


@dataclass(frozen=True)
class ToolSpec:
    """One of Paddock's own tools. `title` reads as English when the call's `path` follows it."""

    name: str
    kind: ToolKind
    title: str
    description: str
    schema: dict[str, Any]


@dataclass(frozen=True)
class Picture:
    media_type: str
    base64: str


@dataclass(frozen=True)
class ToolReply:
    """The model gets the text and the pictures. `diff` and `summary` are for the transcript."""

    text: str
    pictures: tuple[Picture, ...] = ()
    failed: bool = False
    diff: list[str] = field(default_factory=list)
    summary: str | None = None


@dataclass(frozen=True)
class SessionSpec:
    """What a process is started with. Every process that it leads to carries `tag`.

    A search through a folder must pass over the files whose names match `secret_names`.
    `instructions` tell the model about `tools`.
    """

    memory: Memory
    folder: Path
    trusted: bool
    tag: str
    secret_names: tuple[str, ...]
    tools: tuple[ToolSpec, ...]
    instructions: str
    # The kinds of tool that the chat's agent does not have.
    withheld: frozenset[ToolKind] = frozenset()
    connections: tuple[Connection, ...] = ()
    # If there are any, its sub-agents and commands may use no other.
    models: tuple[str, ...] = ()


@dataclass(frozen=True)
class AttachedFile:
    path: Path
    image_type: str | None


@dataclass(frozen=True)
class Prompt:
    """`recap` tells the engine what it missed, and `setting` what the user was looking at.

    Without a `model` the last one goes on.

    A text that begins with one of the session's commands runs it. With `compact`, the turn
    compacts the context, and the text says what to keep.
    """

    turn_id: str
    text: str
    recap: str = ""
    setting: str = ""
    model: str | None = None
    effort: Effort | None = None
    files: tuple[AttachedFile, ...] = ()
    compact: bool = False
    access: Access = "edit"


@dataclass(frozen=True)
class Aside:
    """The answer to a single question, and what it cost. The text is empty after a `failure`."""

    text: str
    tokens: int
    cost_usd: float
    failure: Failure | None = None
    input_tokens: int = 0


@dataclass(frozen=True)
class Action:
    """A tool call as the access policy sees it.

    `target` is the path, command or address that its kind acts on. A `harmless` call touches
    nothing but the engine's own notes. A call of one of Paddock's tools `is_own`, and comes with
    its `arguments` in place of a target. One with a `warning` asks whatever the chat's settings.
    """

    call_id: str
    tool: str
    title: str
    kind: ToolKind
    target: str = ""
    harmless: bool = False
    questions: list[Question] = field(default_factory=list)
    is_own: bool = False
    arguments: Mapping[str, Any] = field(default_factory=dict)
    warning: str = ""
    # For a call that reads or changes several files.
    more_targets: tuple[str, ...] = ()
    # It only reads, but by running code in a kernel.
    uses_kernel: bool = False


@dataclass(frozen=True)
class Answer:
    """`reason` tells the model why not."""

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


@dataclass(frozen=True)
class PicturedResult:
    """A result whose pictures have yet to be stored."""

    result: ToolResult
    pictures: tuple[Picture, ...]


Signal = Event | PicturedResult | OwnTurnBegan | TurnFinished | Exited


class Listener(Protocol):
    def emit(self, signal: Signal) -> None:
        """Called in true order, during turns and between them. Must not block or raise."""

    async def judge(self, action: Action) -> Answer | None:
        """Called before every tool call, a sub-agent's too. None means that it must `ask`.

        It may wait for a checkpoint, but never for a person.
        """

    async def ask(self, action: Action) -> Answer:
        """Called after the call's `tool_call` event. May wait for ever, and may be cancelled."""

    async def call_tool(self, name: str, arguments: Mapping[str, Any]) -> ToolReply:
        """One of the session's `tools`, once it is allowed. May take hours, and be cancelled."""


class Session(Protocol):
    """One chat, loaded in a process of its own or in one that it shares."""

    async def remembered_turns(self) -> frozenset[str]:
        """The ids of the prompts that are in the engine's memory."""

    async def window(self) -> int | None:
        """In tokens, if it is known to be smaller than any model's own."""

    async def commands(self) -> list[SlashCommand]: ...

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

    async def aside(self, instructions: str, text: str, seconds: float) -> Aside:
        """One call of the cheapest model, with no tools, that leaves no transcript."""

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        """Make a new memory of what `source` holds before the cut. `source` may be in use."""

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        """A shell command that goes on from a copy of the memory."""

    async def forget(self, chat_id: str) -> None:
        """Delete all the engine's memories of a chat that no session has loaded."""
