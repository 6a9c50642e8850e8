"""Outputs cut to what a model should be sent at once."""

from collections.abc import Sequence

from paddock_jupyter.engines.seam import Picture, ToolReply
from paddock_jupyter.notebooks.rendering import Rendered, cut

# An engine moves a longer reply into a file, and shows the model only its beginning.
TEXT_CHARACTERS = 16_000
_LEAST_CHARACTERS = 300
_MAX_PICTURES = 8
_MAX_PICTURE_CHARACTERS = 5 << 20


def reply_with(sections: Sequence[tuple[str, Rendered]], *, failed: bool = False) -> ToolReply:
    """Each section is a heading and the outputs below it. Short ones leave room for long ones."""
    room, limits = TEXT_CHARACTERS, {}
    by_length = sorted(range(len(sections)), key=lambda index: len(sections[index][1].text))
    for done, index in enumerate(by_length):
        limits[index] = max(room // (len(sections) - done), _LEAST_CHARACTERS)
        room -= min(limits[index], len(sections[index][1].text))
    parts = [
        f"{heading}\n{cut(rendered.text, limits[index])}".strip("\n")
        for index, (heading, rendered) in enumerate(sections)
    ]
    found = [Picture(*picture) for _, rendered in sections for picture in rendered.pictures]
    sent = [picture for picture in found if len(picture.base64) <= _MAX_PICTURE_CHARACTERS]
    sent = sent[-_MAX_PICTURES:]
    if len(sent) < len(found):
        parts.append(
            f"[You get {len(sent)} of the {len(found)} pictures: at most the last {_MAX_PICTURES}, "
            f"and none above {_MAX_PICTURE_CHARACTERS >> 20} MB.]"
        )
    return ToolReply("\n\n".join(parts), tuple(sent), failed)
