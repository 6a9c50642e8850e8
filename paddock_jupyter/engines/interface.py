"""What the rest of Paddock knows of an engine."""

from collections.abc import Callable, Mapping, Sequence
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
    """Identifies an engine's stored copy of a chat. Reverting or clearing starts a new one."""

    chat_id: str
    id: str


@dataclass(frozen=True)
class SteeringCut:
    """A cut just after a steering message or, without `keeps_message`, just before it."""

    message_id: str
    keeps_message: bool


@dataclass(frozen=True)
class MemoryCut:
    """Where to cut a memory: before the first of `later_turns`.

    If `last_turn` is set, the cut is inside that turn, at `steering` or else after the blocks of
    prose in `said`. An engine that cannot cut there cuts before the turn, and gets the missing part
    in a recap.
    """

    later_turns: frozenset[str] = frozenset()
    last_turn: str | None = None
    said: tuple[str, ...] = ()
    steering: SteeringCut | None = None


@dataclass(frozen=True)
class ToolSpec:
    """One of Paddock's own tools. `title` reads as English when the call's `path` follows it."""

    name: str
    kind: ToolKind
    title: str
    description: str
    schema: dict[str, Any]
    # An agent has either all the tools of a group or none of them.
    group: str = ""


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
    """What a session is started with. Every process that it starts has `tag` in its environment.

    A search through a folder must skip the files whose names match `secret_names`.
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
    # If this is not empty, sub-agents and commands may use only these models.
    models: tuple[str, ...] = ()


@dataclass(frozen=True)
class AttachedFile:
    path: Path
    image_type: str | None


@dataclass(frozen=True)
class Prompt:
    """`recap` tells the engine what it missed, and `setting` what the user was looking at.

    If `model` is None, the session keeps its current model. A text that begins with one of the
    session's slash commands runs that command. With `compact`, the turn compacts the context, and
    the text says what to keep.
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
class OneShot:
    """The answer to a single question, and what it cost. The text is empty after a `failure`."""

    text: str
    tokens: int
    cost_usd: float
    failure: Failure | None = None
    input_tokens: int = 0


@dataclass(frozen=True)
class ResponderSpec:
    """If `model` is None, the cheapest model is used: of `allowed_models`, unless that is empty."""

    instructions: str
    model: str | None
    allowed_models: tuple[str, ...] = ()


@dataclass(frozen=True)
class Shell:
    """The shell in which a command will run.

    `is_used_for_reading` is True if the engine has no tool for reading files. A command that only
    reads is then judged as a search. `ripgrep` is the `rg` that the engine brings, if it has one.
    """

    cwd: Path
    is_used_for_reading: bool = False
    ripgrep: Path | None = None


@dataclass(frozen=True)
class Action:
    """A call of one of the engine's built-in tools, in terms that are the same for every engine.

    `target` is the path, command or address that it acts on. A `harmless` call touches nothing
    but the engine's own files.
    """

    call_id: str
    tool: str
    title: str
    kind: ToolKind
    target: str = ""
    harmless: bool = False
    questions: list[Question] = field(default_factory=list)
    # For a call that reads or changes several files.
    more_targets: tuple[str, ...] = ()
    # For a command. It is None if the shell is of another kind, and then no grant can cover it.
    shell: Shell | None = None


@dataclass(frozen=True)
class OwnCall:
    """A call of one of Paddock's own tools, with the arguments as the model wrote them."""

    call_id: str
    tool: str
    arguments: Mapping[str, Any]


ToolRequest = Action | OwnCall


@dataclass(frozen=True)
class Answer:
    """The verdict on a tool call. If it is not allowed, the model is told the `reason`."""

    allowed: bool
    reason: str = ""
    answers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class OwnTurnBegan:
    """The engine began a turn that no prompt asked for."""

    turn_id: str


@dataclass(frozen=True)
class SteeringDelivered:
    """The steering message is in the model's next request."""

    message_id: str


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


Signal = Event | PicturedResult | OwnTurnBegan | SteeringDelivered | TurnFinished | Exited


class Listener(Protocol):
    def emit(self, signal: Signal) -> None:
        """Called in true order, during turns and between them. Must not block or raise."""

    async def wait_until_recorded(self) -> bool:
        """Wait until all that was emitted is in the log. Returns False if some of it may not be."""

    async def judge(self, request: ToolRequest) -> Answer | None:
        """Called before every tool call, including a sub-agent's. On None, call `ask` next.

        It may wait for a checkpoint, but never for a person.
        """

    async def ask(self, request: ToolRequest) -> Answer:
        """Called after the call's `tool_call` event. May wait for ever, and may be cancelled."""

    async def call_tool(self, request: OwnCall) -> ToolReply:
        """Run a call that has been allowed. This may take hours, and may be cancelled."""


class Session(Protocol):
    """One chat, loaded in a process of its own or in one that it shares."""

    async def remembered_turns(self) -> frozenset[str]:
        """The ids of the prompts and steering messages that are in the engine's memory."""

    async def window(self) -> int | None:
        """The context window in tokens, if the user's settings name one. Otherwise None."""

    async def commands(self) -> list[SlashCommand]: ...

    async def prompt(self, prompt: Prompt) -> None:
        """Leads to one TurnFinished with the prompt's id, or to Exited. One prompt at a time."""

    async def steer(self, message_id: str, prompt: Prompt) -> None:
        """Give the message to the turn `prompt.turn_id` at its next tool result.

        Either SteeringDelivered is emitted before that turn's TurnFinished, or the model never gets
        the message, even after a crash. This does nothing if that turn does not run, or if it has
        been offered the message before.
        """

    async def stop(self) -> None:
        """End the turn with its commands, and wait for that. Between turns, end all commands."""

    async def wait_for_jobs_report(self) -> None:
        """Processes that a turn left running are emitted just after its end. Wait for that."""

    async def close(self) -> None:
        """End the process and all that it started. Nothing is emitted afterwards."""


class Responder(Protocol):
    """A warm process that streams answers to unrelated questions, one at a time.

    It has no tools and stores nothing, and the model never sees an earlier question.
    """

    async def ask(self, text: str, on_text: Callable[[str], None]) -> OneShot:
        """`on_text` gets the whole answer so far. The text is never taken for a command.

        After an EngineError or a cancellation, the responder can only be closed.
        """

    async def interrupt(self) -> None:
        """Make the `ask` that is under way return soon. Only its usage then has a meaning."""

    async def close(self) -> None: ...


class Engine(Protocol):
    """Every method reports failure by raising EngineError."""

    async def check(self) -> None:
        """Raise if the program is not installed. This starts no process."""

    async def status(self) -> EngineStatus: ...

    async def open(self, spec: SessionSpec, listener: Listener) -> Session: ...

    async def one_shot(self, instructions: str, text: str, seconds: float) -> OneShot:
        """One call of the cheapest model, with no tools, that leaves no transcript."""

    async def open_responder(self, spec: ResponderSpec) -> Responder:
        """The model is sent nothing until the first question."""

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        """Make a new memory of what `source` holds before the cut. `source` may be in use."""

    async def shrink_memories(self, memories: Sequence[Memory]) -> None:
        """Free the space of whatever one chat's memories repeat. Each can still be copied.

        `memories` are all that the chat has, oldest first. Only the last will be opened again.
        """

    async def terminal_command(self, memory: Memory, folder: Path) -> str:
        """A shell command that continues a copy of the chat in a terminal."""

    async def forget(self, chat_id: str) -> None:
        """Delete all the engine's memories of a chat that no session has loaded."""
