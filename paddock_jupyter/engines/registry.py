"""Looks up engines by name. A chat can switch engines, so it may have a memory in each."""

import asyncio
from collections.abc import Mapping, Sequence

from paddock_jupyter.engines.interface import Engine, Memory, MemoryCut
from paddock_jupyter.protocol.base import EngineName


class Engines:
    def __init__(self, engines: Mapping[EngineName, Engine]) -> None:
        self._engines = engines

    def __getitem__(self, name: EngineName) -> Engine:
        return self._engines[name]

    async def copy_memory(self, source: Memory, target: Memory, cut: MemoryCut) -> None:
        copies = (engine.copy_memory(source, target, cut) for engine in self._engines.values())
        await asyncio.gather(*copies)

    async def shrink_memories(self, memories: Sequence[Memory]) -> None:
        for engine in self._engines.values():
            await engine.shrink_memories(memories)

    async def forget(self, chat_id: str) -> None:
        await asyncio.gather(*(engine.forget(chat_id) for engine in self._engines.values()))
