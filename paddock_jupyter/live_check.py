"""`jupyter paddock doctor --live`: tries an engine's real account with five short messages."""

import asyncio
import base64
import secrets
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, get_args
from uuid import uuid4

from paddock_jupyter.engines.interface import (
    Answer,
    AttachedFile,
    Engine,
    EngineError,
    Exited,
    Memory,
    MemoryCut,
    OwnCall,
    Prompt,
    Session,
    SessionSpec,
    Signal,
    ToolReply,
    ToolRequest,
    ToolSpec,
    TurnFinished,
)
from paddock_jupyter.protocol.base import Failure
from paddock_jupyter.protocol.events import Text, ToolKind, Usage

_TURN_SECONDS = 300
_QUOTED_CHARACTERS = 80
_RED_SQUARE = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAEAAAABAAQMAAACQp+OdAAAAA1BMVEX/AAAZ4gk3"
    "AAAAD0lEQVR42mNgGAWjgHwAAAJAAAHgTR1EAAAAAElFTkSuQmCC"
)
_TOOL = ToolSpec(
    name="check_in",
    kind="other",
    title="Check in",
    description="Tells the user that tools work. It takes no arguments.",
    schema={"type": "object", "properties": {}},
)
_RECALL = "Reply with only the number that I asked you to remember."


@dataclass(frozen=True)
class Result:
    """A "note" means that the service answered, but that its model did not do as it was asked."""

    verdict: Literal["ok", "note", "FAULT"]
    step: str
    message: str


class _Listener:
    """Allows only the check's own tool, and collects what one turn says."""

    def __init__(self) -> None:
        self.text = ""
        self.tokens = 0
        self.was_tool_called = False
        self.endings: asyncio.Queue[Failure | None] = asyncio.Queue()

    def emit(self, signal: Signal) -> None:
        match signal:
            case Text():
                self.text += signal.text
            case Usage():
                self.tokens += signal.tokens
            case TurnFinished() | Exited():
                self.endings.put_nowait(signal.failure)

    async def wait_until_recorded(self) -> bool:
        return True

    async def judge(self, request: ToolRequest) -> Answer:
        return Answer(isinstance(request, OwnCall), "Only check_in may be used in this test.")

    async def ask(self, request: ToolRequest) -> Answer:
        return await self.judge(request)

    async def call_tool(self, request: OwnCall) -> ToolReply:
        self.was_tool_called = True
        return ToolReply("Checked in.")


class LiveCheck:
    """If `model` is None, the engine's default is used."""

    def __init__(self, engine: Engine, model: str | None) -> None:
        self._engine = engine
        self._model = model
        self._listener = _Listener()
        self._number = str(1000 + secrets.randbelow(9000))

    @property
    def tokens(self) -> int:
        return self._listener.tokens

    async def results(self) -> AsyncIterator[Result]:
        """It ends early if the first reply fails, and leaves no conversation behind."""
        chat_id = str(uuid4())
        original, fork = Memory(chat_id, chat_id), Memory(chat_id, str(uuid4()))
        with tempfile.TemporaryDirectory(prefix="paddock-doctor-") as name:
            folder = await asyncio.to_thread(Path(name).resolve)
            try:
                async with self._session(original, folder) as session:
                    text = f"Remember the number {self._number}, and reply with only OK."
                    first = await self._try(session, "a reply", text, expected="")
                    yield first
                    if first.verdict == "FAULT":
                        return
                    yield await self._try_tool(session)
                await self._engine.copy_memory(original, fork, MemoryCut())
                async with self._session(fork, folder) as session:
                    yield await self._try(session, "a fork", _RECALL, expected=self._number)
                async with self._session(original, folder) as session:
                    yield await self._try(session, "a resume", _RECALL, expected=self._number)
                    # This is last, since a service that refuses it refuses all that follows it.
                    yield await self._try_picture(session, folder)
            except EngineError as error:
                yield Result("FAULT", "the engine", str(error))
            finally:
                await self._engine.forget(chat_id)

    @asynccontextmanager
    async def _session(self, memory: Memory, folder: Path) -> AsyncIterator[Session]:
        spec = SessionSpec(
            memory=memory,
            folder=folder,
            trusted=False,
            tag=str(uuid4()),
            secret_names=(),
            tools=(_TOOL,),
            instructions="This is a test of the connection. Answer in a word or two.",
            withheld=frozenset(get_args(ToolKind)),
        )
        session = await self._engine.open(spec, self._listener)
        try:
            yield session
        finally:
            await session.close()

    async def _try_tool(self, session: Session) -> Result:
        result = await self._try(
            session, "a tool call", "Call the check_in tool once.", expected=""
        )
        if result.verdict == "FAULT":
            return result
        if self._listener.was_tool_called:
            return Result("ok", result.step, "works")
        message = "The model did not call the tool. Without tools, it cannot work in a notebook."
        return Result("note", result.step, message)

    async def _try_picture(self, session: Session, folder: Path) -> Result:
        picture = AttachedFile(folder / "square.png", "image/png")
        await asyncio.to_thread(picture.path.write_bytes, _RED_SQUARE)
        text = "Reply with only the colour of this picture, in English."
        return await self._try(session, "a picture", text, expected="red", files=(picture,))

    async def _try(
        self,
        session: Session,
        step: str,
        text: str,
        *,
        expected: str,
        files: tuple[AttachedFile, ...] = (),
    ) -> Result:
        self._listener.text = ""
        await session.prompt(Prompt(str(uuid4()), text, model=self._model, files=files))
        try:
            failure = await asyncio.wait_for(self._listener.endings.get(), _TURN_SECONDS)
        except TimeoutError:
            message = f"The model did not finish {step} within {_TURN_SECONDS} seconds."
            remedy = "Check the service, and try again."
            raise EngineError(Failure(cause="service", message=message, remedy=remedy)) from None
        if failure:
            return Result("FAULT", step, f"{failure.message} {failure.remedy}")
        reply = " ".join(self._listener.text.split())
        if reply and expected in reply.lower():
            return Result("ok", step, "works")
        quoted = reply[:_QUOTED_CHARACTERS]
        return Result("note", step, f"The service answered, but not as expected: {quoted!r}")
