"""Single calls of the cheapest model, each counted in a chat's cost."""

from typing import Literal

from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.engines.seam import EngineError
from paddock_jupyter.protocol.base import EngineName
from paddock_jupyter.protocol.events import Usage
from paddock_jupyter.turns.service import Turns


class Asides:
    def __init__(self, engines: Engines, turns: Turns) -> None:
        self._engines = engines
        self._turns = turns

    async def ask(
        self,
        chat_id: str,
        engine: EngineName,
        purpose: Literal["title", "enhance"],
        instructions: str,
        text: str,
    ) -> str:
        aside = await self._engines[engine].aside(instructions, text)
        if aside.tokens:
            usage = Usage(tokens=aside.tokens, cost_usd=aside.cost_usd, purpose=purpose)
            await self._turns.count_usage(chat_id, usage)
        if aside.failure:
            raise EngineError(aside.failure)
        return aside.text.strip()
