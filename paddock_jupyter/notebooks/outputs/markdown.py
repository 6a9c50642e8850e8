"""A cell's source as a model should get it: pasted pictures as pictures, not as base64 text."""

import asyncio
import base64
import re
from contextlib import suppress
from dataclasses import dataclass

from paddock_jupyter.notebooks.charts.drawing import draw_svg
from paddock_jupyter.notebooks.charts.finding import Svg, undrawn_chart
from paddock_jupyter.notebooks.documents.snapshot import Cell
from paddock_jupyter.notebooks.outputs.rendering import Rendered, joined, render
from paddock_jupyter.protocol.notebooks import Json

INLINE_PICTURE = re.compile(r"data:(image/[\w.+-]+)(?:;[\w=-]+)*;base64,([A-Za-z0-9+/=\r\n]{64,})")


@dataclass(frozen=True)
class ShownSource:
    """`is_whole` is False if the text differs from the source, because data was taken out."""

    text: str
    is_whole: bool


def without_picture_data(cell: Cell) -> ShownSource:
    if cell.type == "code":
        return ShownSource(cell.source, is_whole=True)
    text, count = INLINE_PICTURE.subn(
        r"data:\1;base64,[the picture's data is left out]", cell.source
    )
    return ShownSource(text, is_whole=count == 0)


async def pictures_in(cell: Cell, limit: int) -> Rendered:
    """The inline and attached pictures of a Markdown cell. The text names any that are left out.

    Only the last `limit` of them are drawn, if they need drawing.
    """
    bundles = await asyncio.to_thread(_bundles, cell)
    parts = []
    for index, data in enumerate(bundles):
        chart = undrawn_chart(data)
        if isinstance(chart, Svg) and index >= len(bundles) - limit:
            parts.append(await draw_svg(chart))
        else:
            output = {"output_type": "display_data", "data": data}
            parts.append(await asyncio.to_thread(render, [output]))
    return joined(
        [Rendered(part.text.removeprefix("[a picture]"), part.pictures) for part in parts]
    )


def _bundles(cell: Cell) -> list[Json]:
    if cell.type == "code":
        return []
    bundles = [{found[1]: found[2]} for found in INLINE_PICTURE.finditer(cell.source)]
    bundles += cell.attachments.values()
    return [_as_output(bundle) for bundle in bundles]


def _as_output(bundle: Json) -> Json:
    """An output holds SVG as text, while an address or an attachment holds it as base64."""
    data = {media_type: "".join(content) for media_type, content in bundle.items()}
    if svg := data.get("image/svg+xml"):
        with suppress(ValueError):
            data["image/svg+xml"] = base64.b64decode("".join(svg.split()), validate=True).decode()
    return data
