"""Single calls of the cheapest model, each counted in the budgets."""

from typing import Literal

from paddock_jupyter.access import allowed_settings
from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.engines.interface import EngineError, OneShot
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.commands import Settings
from paddock_jupyter.protocol.events import Usage
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.turns.service import Turns

_SHORT_CALL_SECONDS = 25
_SWEEP_SECONDS = 180


class OneShots:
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
        one_shot = await self._call(engine, instructions, text, _SHORT_CALL_SECONDS)
        if one_shot.tokens:
            usage = Usage(
                tokens=one_shot.tokens,
                input_tokens=one_shot.input_tokens,
                cost_usd=one_shot.cost_usd,
                purpose=purpose,
            )
            await self._turns.count_usage(chat_id, usage)
        return _text_of(one_shot)

    async def ask_for_sweep(self, cause: ChatState, instructions: str, text: str) -> str:
        """Call the model for a sweep. `cause` is the chat that triggered it, and pays for it."""
        one_shot = await self._call(cause.engine, instructions, text, _SWEEP_SECONDS)
        await self._budgets.count_sweep(cause, one_shot)
        return _text_of(one_shot)

    async def _call(
        self, engine: EngineName, instructions: str, text: str, seconds: int
    ) -> OneShot:
        allowed_settings.check(Settings(engine=engine), self._options, None)
        await self._budgets.check_today()
        return await self._engines[engine].one_shot(instructions, text, seconds)


def _text_of(one_shot: OneShot) -> str:
    if one_shot.failure:
        raise EngineError(one_shot.failure)
    return one_shot.text.strip()
