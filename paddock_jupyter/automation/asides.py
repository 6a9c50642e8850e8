"""Single calls of the cheapest model, each counted in the budgets."""

from typing import Literal

from paddock_jupyter.chats import locks
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import Aside, EngineError
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.commands import Settings
from paddock_jupyter.protocol.events import Usage
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns.budgets import Budgets
from paddock_jupyter.turns.service import Turns

_BRIEF_SECONDS = 25
_SWEEP_SECONDS = 180


class Asides:
    def __init__(
        self, engines: Engines, turns: Turns, budgets: Budgets, options: ServerOptions
    ) -> None:
        self._engines = engines
        self._turns = turns
        self._budgets = budgets
        self._options = options

    async def ask(
        self,
        chat_id: str,
        engine: EngineName,
        purpose: Literal["title", "enhance"],
        instructions: str,
        text: str,
    ) -> str:
        aside = await self._call(engine, instructions, text, _BRIEF_SECONDS)
        if aside.tokens:
            usage = Usage(
                tokens=aside.tokens,
                input_tokens=aside.input_tokens,
                cost_usd=aside.cost_usd,
                purpose=purpose,
            )
            await self._turns.count_usage(chat_id, usage)
        return _text_of(aside)

    async def ask_for_sweep(self, cause: ChatState, instructions: str, text: str) -> str:
        aside = await self._call(cause.engine, instructions, text, _SWEEP_SECONDS)
        await self._budgets.count_sweep(cause, aside)
        return _text_of(aside)

    async def _call(self, engine: EngineName, instructions: str, text: str, seconds: int) -> Aside:
        locks.check(Settings(engine=engine), self._options, None)
        await self._budgets.check_today()
        return await self._engines[engine].aside(instructions, text, seconds)


def _text_of(aside: Aside) -> str:
    if aside.failure:
        raise EngineError(aside.failure)
    return aside.text.strip()
