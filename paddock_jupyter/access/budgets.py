"""What may be spent: in a day, by a chat with its children, and in one turn."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime, time

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.chats.writer import now_ms
from paddock_jupyter.engines.interface import OneShot
from paddock_jupyter.protocol.base import TurnLimits
from paddock_jupyter.protocol.errors import LimitError
from paddock_jupyter.storage.spending_table import SpendingTable, Total

Resume = Callable[[], Awaitable[None]]


@dataclass(frozen=True)
class BudgetSettings:
    """A value of 0 means that there is no limit."""

    chat_input_tokens: int
    daily_cost_usd: float
    daily_tokens: int
    attended: TurnLimits
    unattended: TurnLimits


class Budgets:
    def __init__(self, table: SpendingTable, settings: BudgetSettings) -> None:
        self._table = table
        self._settings = settings
        # For each paused chat: the id of the chat that pays for it, and how to resume it.
        self._paused: list[tuple[str, Resume]] = []

    async def check_today(self) -> None:
        cost_cap, token_cap = self._settings.daily_cost_usd, self._settings.daily_tokens
        if not (cost_cap or token_cap):
            return
        tokens, cost = await self._table.since(_midnight_ms())
        if 0 < cost_cap <= cost:
            spent = f"${cost:.2f} of ${cost_cap:.2f} (daily_cost_usd)"
        elif 0 < token_cap <= tokens:
            spent = f"{tokens:,} of {token_cap:,} tokens (daily_tokens)"
        else:
            return
        raise LimitError(
            f"The daily cap is reached: {spent}. New turns start again at the server's midnight."
        )

    async def why_paused(self, chat: ChatState) -> str:
        """Empty while the chat has some allowance left."""
        allowance = self._settings.chat_input_tokens
        used = await self._table.input_since_renewal(chat.payer_id) if allowance else 0
        if not 0 < allowance <= used:
            return ""
        who = "This chat's family" if chat.spawners else "This chat"
        return f"{who} has used {used:,} input tokens. Continue allows {allowance:,} more."

    async def renew(self, chat: ChatState) -> None:
        await self._table.renew(now_ms(), chat.payer_id)
        for payer_id, resume in list(self._paused):
            if payer_id == chat.payer_id:
                await resume()

    @contextmanager
    def paused(self, chat: ChatState, resume: Resume) -> Iterator[None]:
        """While in this block, Continue in any chat that shares the allowance calls `resume`."""
        entry = (chat.payer_id, resume)
        self._paused.append(entry)
        try:
            yield
        finally:
            self._paused.remove(entry)

    async def count_sweep(self, cause: ChatState, one_shot: OneShot) -> None:
        spent = Total(one_shot.tokens, one_shot.cost_usd)
        parts = (cause.payer_id, cause.project_id, spent, one_shot.input_tokens)
        await self._table.add_sweep(now_ms(), *parts)

    async def count_outside_chats(self, purpose: str, one_shot: OneShot) -> None:
        """It counts towards the daily cap, but towards no chat's allowance."""
        spent = Total(one_shot.tokens, one_shot.cost_usd)
        await self._table.add_without_chat(now_ms(), purpose, spent, one_shot.input_tokens)

    async def spent_today_on(self, purpose: str) -> Total:
        return await self._table.on_purpose_since(purpose, _midnight_ms())

    def limits_of(self, chat: ChatState) -> TurnLimits:
        if not chat.is_unattended:
            return self._settings.attended
        return (chat.origin and chat.origin.limits) or self._settings.unattended


def _midnight_ms() -> int:
    return int(datetime.combine(datetime.now().date(), time()).timestamp() * 1000)
