"""Draws a Vega or Vega-Lite chart. This runs in a worker, and needs the `charts` extra."""

import base64
from xml.etree import ElementTree

import vl_convert

from paddock_jupyter.notebooks.charts.svg import natural_side, picture_side, remove_outside_images
from paddock_jupyter.protocol.notebooks import Json

_CONTAINER_SIZE = {"width": 600, "height": 300}


def draw(spec: Json, is_lite: bool) -> Json:
    """Returns `png` in base64, and `notes` on what the picture lacks."""
    svg, notes = draw_as_svg(spec, is_lite=is_lite)
    root = ElementTree.fromstring(svg)
    png = vl_convert.svg_to_png(svg, scale=picture_side(root) / natural_side(root))
    return {"png": base64.b64encode(png).decode(), "notes": notes}


def draw_as_svg(spec: Json, *, is_lite: bool) -> tuple[str, list[str]]:
    """Returns the SVG, and notes on what it lacks. It neither loads nor links to anything."""
    for side, pixels in _CONTAINER_SIZE.items():
        if spec.get(side) == "container":
            spec[side] = pixels
    to_svg = vl_convert.vegalite_to_svg if is_lite else vl_convert.vega_to_svg
    try:
        svg = to_svg(spec, allowed_base_urls=[])
    except ValueError as error:
        # The rest of the message is a JavaScript stack.
        raise ValueError(" ".join(str(error).partition("\n    at ")[0].split())) from None
    # The list of allowed addresses covers only data, so images are removed afterwards.
    root = ElementTree.fromstring(svg)
    notes = remove_outside_images(root)
    return ElementTree.tostring(root, encoding="unicode"), notes
