"""What a route is given, and what it may reply with."""

import re
from collections.abc import AsyncGenerator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING

from paddock_jupyter.protocol.errors import BadInputError

if TYPE_CHECKING:
    from paddock_jupyter.storage.chat_tables import Line

Stream = AsyncGenerator[list["Line"]]


@dataclass(frozen=True)
class Request:
    """A parsed request. `reader` identifies the user, for per-user state such as read marks."""

    query: Mapping[str, str]
    body: bytes
    reader: str
    ids: Mapping[str, str]

    @property
    def chat_id(self) -> str:
        return self.ids["chat"]

    def number(self, name: str, default: int = 0) -> int:
        text = self.query.get(name, str(default))
        if not re.fullmatch(r"[0-9]{1,15}", text):
            raise BadInputError(f"{name}: must be a whole number, 0 or more")
        return int(text)

    def choice(self, name: str, *choices: str) -> str:
        """Return a query parameter that must be one of `choices`. The first is the default."""
        text = self.query.get(name, choices[0])
        if text not in choices:
            raise BadInputError(f"{name}: must be {' or '.join(choices)}")
        return text


@dataclass(frozen=True)
class Download:
    """With `is_page` a browser shows it, and lets it run scripts, though never as Jupyter."""

    name: str
    media_type: str
    content: bytes
    is_page: bool = False


@dataclass(frozen=True)
class EmptyReply:
    """A reply with no body."""

    status: int
