"""Puts the pictures that a cell refers to into the report itself."""

import base64
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote, urlsplit

from bs4 import BeautifulSoup

from paddock_jupyter.protocol.notebooks import Json

_MAX_BYTES = 20 << 20
_MEDIA_TYPES = {
    ".png": "image/png",
    ".jpg": "image/jpeg",
    ".jpeg": "image/jpeg",
    ".gif": "image/gif",
    ".webp": "image/webp",
    ".avif": "image/avif",
    ".bmp": "image/bmp",
    ".svg": "image/svg+xml",
}


def data_url(media_type: str, content: bytes) -> str:
    return f"data:{media_type};base64,{base64.b64encode(content).decode()}"


@dataclass(frozen=True)
class Pictures:
    """`folder` is the notebook's. As in Lab, only files under Jupyter's `root` are shown."""

    folder: Path
    root: Path
    attachments: Json

    def embed(self, soup: BeautifulSoup) -> None:
        """A picture that cannot be had without a request is replaced by words that say so."""
        for image in soup.find_all("img"):
            address = str(image.get("src", "")).strip()
            if url := self._url_of(address):
                image["src"] = url
                del image["srcset"]
            else:
                words = f"[A picture is not included: {image.get('alt') or address[:200]}]"
                image.replace_with(soup.new_tag("em", string=words))

    def _url_of(self, address: str) -> str | None:
        if address.startswith("data:image/"):
            return address
        if address.startswith("attachment:"):
            name = address.removeprefix("attachment:")
            return _attached(self.attachments.get(name) or self.attachments.get(unquote(name), {}))
        try:
            parts = urlsplit(address)
            return None if parts.scheme or parts.netloc else self._from_file(unquote(parts.path))
        except (OSError, ValueError, RuntimeError):
            return None

    def _from_file(self, path: str) -> str | None:
        file = (self.folder / path).resolve()
        media_type = _MEDIA_TYPES.get(file.suffix.lower())
        is_served = any(file.is_relative_to(top.resolve()) for top in (self.root, self.folder))
        if media_type and is_served and file.is_file() and file.stat().st_size <= _MAX_BYTES:
            return data_url(media_type, file.read_bytes())
        return None


def _attached(bundle: Json) -> str | None:
    for media_type, content in bundle.items():
        if media_type == "image/svg+xml" and "<" in content:
            return data_url(media_type, content.encode(errors="replace"))
        if media_type in _MEDIA_TYPES.values():
            return f"data:{media_type};base64,{''.join(content.split())}"
    return None
