"""The engines by name. A chat may have a memory in each."""

import asyncio
from collections.abc import Mapping

from paddock_jupyter.engines.seam import Engine, Memory, MemoryCut
from paddock_jupyter.protocol.base import EngineName


class Engines:
    def __init__(self, engines: Mapping[EngineName, Engine]) -> None:
        self._engines = engines

    def __getitem__(self, name: EngineName) -> Engine:
        return self._engines[name]

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        copies = (engine.copy_memory(source, target, cut) for engine in self._engines.values())
        await asyncio.gather(*copies)

    async def forget(self, chat_id: str) -> None:
        await asyncio.gather(*(engine.forget(chat_id) for engine in self._engines.values()))
