"""Draws an SVG as a PNG. This runs in a worker."""

import base64
import re
from xml.etree import ElementTree

import resvg_py

from paddock_jupyter.protocol.notebooks import Json

_NAMESPACE = "http://www.w3.org/2000/svg"
# The longer side of a picture, in pixels. Models scale down anything larger.
_LEAST_SIDE, _MOST_SIDE = 300, 1500
_USUAL_SIDE = 600
_ENLARGEMENT = 1.5
_LENGTH = re.compile(r"\s*(\d+(?:\.\d+)?)(px|pt)?\s*")
_FONTS = ("Arial", "Liberation Sans", "DejaVu Sans", "Noto Sans")
_MAX_WORDS_CHARACTERS = 2000


def draw(svg: str) -> Json:
    """Returns `png` in base64, and `notes` on what the picture lacks."""
    root = ElementTree.fromstring(svg.strip())
    # Lab shows an SVG that does not declare its namespace.
    if root.tag == "svg":
        root.set("xmlns", _NAMESPACE)
    notes = remove_outside_images(root)
    texts = ["".join(one.itertext()) for one in root.iter() if _name(one.tag) == "text"]
    font = next(filter(_is_installed, _FONTS), None) if texts else None
    if texts and not font:
        words = " | ".join(texts)[:_MAX_WORDS_CHARACTERS]
        notes.append(f"The server has no font to draw its words, which are: {words}")
    if any(_name(element.tag) == "foreignObject" for element in root.iter()):
        notes.append("The HTML inside it is left out.")
    side = picture_side(root)
    png = resvg_py.svg_to_bytes(
        ElementTree.tostring(root, encoding="unicode"),
        background="white",
        width=side,
        height=side,
        dpi=96,
        skip_system_fonts=not font,
        font_family=font,
        serif_family=font,
        sans_serif_family=font,
    )
    return {"png": base64.b64encode(png).decode(), "notes": notes}


def remove_outside_images(root: ElementTree.Element) -> list[str]:
    """Remove the links that would make a renderer read a file or an address, and say so."""
    has_removed = False
    for element in root.iter():
        allowed = {"image": ("data:",), "feImage": ("data:", "#")}.get(_name(element.tag))
        for key, link in list(element.attrib.items()):
            if allowed and _name(key) == "href" and not link.strip().startswith(allowed):
                del element.attrib[key]
                has_removed = True
    return ["The images that it links to are left out."] if has_removed else []


def natural_side(root: ElementTree.Element) -> float:
    """Roughly the longer side, as the SVG declares it."""
    declared = [root.get("width", ""), root.get("height", "")]
    view_box = root.get("viewBox", "").replace(",", " ").split()[2:]
    for lengths in (declared, view_box):
        if numbers := [float(found[1]) for found in map(_LENGTH.fullmatch, lengths) if found]:
            return max(*numbers, 1)
    return _USUAL_SIDE


def picture_side(root: ElementTree.Element) -> int:
    return round(min(max(natural_side(root) * _ENLARGEMENT, _LEAST_SIDE), _MOST_SIDE))


def _name(qualified: str) -> str:
    return qualified.rpartition("}")[2]


def _is_installed(font: str) -> bool:
    """resvg leaves out text whose font it lacks, and has no way to list its fonts."""
    template = f'<svg xmlns="{_NAMESPACE}" width="20" height="20"><text y="15">{{}}</text></svg>'
    letter = resvg_py.svg_to_bytes(template.format("A"), font_family=font, serif_family=font)
    return letter != resvg_py.svg_to_bytes(template.format(""), skip_system_fonts=True)
