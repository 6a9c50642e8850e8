"""Who calls the tools for chats and routines, and how much access they may pass on."""

from dataclasses import dataclass
from typing import get_args

from paddock_jupyter.chats.state import ChatState
from paddock_jupyter.protocol.base import Access, Origin
from paddock_jupyter.protocol.errors import ForbiddenError

_NARROWEST_FIRST: tuple[Access, ...] = get_args(Access)


@dataclass(frozen=True)
class Caller:
    """A chat's agent or, with no chat, an outside client, which acts with the user's rights."""

    chat: ChatState | None

    @property
    def name(self) -> str:
        return f"Chat · {self.chat.title}" if self.chat else "Outside client"

    @property
    def causes(self) -> list[str]:
        return self.chat.origin.causes if self.chat and self.chat.origin else []

    def project(self, named: str | None) -> str | None:
        return named or (self.chat.project_id if self.chat else None)

    def origin_of_child(self) -> Origin:
        if self.chat is None:
            return Origin(kind="outside")
        own = self.chat.origin
        return Origin(
            kind="spawned",
            spawners=[*self.chat.spawners, self.chat.id],
            causes=self.causes,
            limits=own.limits if own else None,
        )

    def check_access(self, access: Access | None, dont_ask: bool | None) -> None:
        """Refuse more access than the caller has. An unspecified access counts as the widest."""
        if self.chat is None:
            return
        is_wider = _NARROWEST_FIRST.index(access or _NARROWEST_FIRST[-1]) > _NARROWEST_FIRST.index(
            self.chat.access
        )
        if is_wider or (dont_ask and not self.chat.dont_ask):
            asking = "" if self.chat.dont_ask else ", and asks before it runs code"
            raise ForbiddenError(
                f"That has more access than this chat, which is in {self.chat.access}{asking}."
            )
