"""Fits outputs into one reply."""

from collections.abc import Sequence

from paddock_jupyter.engines.interface import Picture, ToolReply
from paddock_jupyter.notebooks.outputs.rendering import Rendered, cut
from paddock_jupyter.tools.base import MAX_REPLY_CHARACTERS

# A heading, and the outputs below it.
Section = tuple[str, Rendered]

# The rest of a reply is left for notes, such as the one about the kernel's environment.
ROOM_CHARACTERS = MAX_REPLY_CHARACTERS - 1500
# A text that is cut gains a note of about this length.
_CUT_NOTE_CHARACTERS = 100
MAX_PICTURES = 8
_MAX_PICTURE_CHARACTERS = 5 << 20


def equal_share(lengths: Sequence[int], room: int) -> int:
    """The greatest limit on each length with which they all fit. Short ones leave more room."""
    for done, length in enumerate(sorted(lengths)):
        share = max(room, 0) // (len(lengths) - done)
        if length > share:
            return share
        room -= length
    return max(lengths, default=0)


def reply_with(sections: Sequence[Section], *, failed: bool = False) -> ToolReply:
    room = ROOM_CHARACTERS - sum(len(heading) + len("\n\n\n") for heading, _ in sections)
    share = equal_share([len(rendered.text) for _, rendered in sections], room)
    parts = []
    for heading, rendered in sections:
        text = rendered.text
        if len(text) > share:
            text = cut(text, max(share - _CUT_NOTE_CHARACTERS, 2))
        parts.append(f"{heading}\n{text}".strip("\n"))
    found = [Picture(*picture) for _, rendered in sections for picture in rendered.pictures]
    sent = [picture for picture in found if len(picture.base64) <= _MAX_PICTURE_CHARACTERS]
    sent = sent[-MAX_PICTURES:]
    if len(sent) < len(found):
        parts.append(
            f"[You get {len(sent)} of the {len(found)} pictures: at most the last {MAX_PICTURES}, "
            f"and none above {_MAX_PICTURE_CHARACTERS >> 20} MB.]"
        )
    return ToolReply("\n\n".join(parts), tuple(sent), failed)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"
