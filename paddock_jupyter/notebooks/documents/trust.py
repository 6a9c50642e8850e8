"""Jupyter's signatures, which say whether a notebook's outputs may run their scripts."""

import asyncio
from typing import Any

from paddock_jupyter.notebooks.documents.stored import StoredNotebook
from paddock_jupyter.notebooks.documents.versions import SavedVersion


class Trust:
    """Signatures are computed on a worker thread. Their store works only on the loop's thread."""

    def __init__(self, contents: Any) -> None:
        self._contents = contents

    async def is_signed(self, version: SavedVersion) -> bool:
        notary = self._contents.notary
        return bool(notary.store.check_signature(await self._signature(version), notary.algorithm))

    async def sign(self, version: SavedVersion) -> None:
        notary = self._contents.notary
        if signature := await self._signature(version):
            notary.store.store_signature(signature, notary.algorithm)

    async def unsign(self, version: SavedVersion) -> None:
        notary = self._contents.notary
        notary.store.remove_signature(await self._signature(version), notary.algorithm)

    async def _signature(self, version: SavedVersion) -> str:
        if version.signature is None:
            notary = self._contents.notary
            version.signature = await asyncio.to_thread(_compute, notary, version.ipynb)
        return version.signature


def _compute(notary: Any, stored: StoredNotebook) -> str:
    """Returns "" for a notebook that Jupyter cannot sign, since it has a lone surrogate."""
    try:
        return str(notary.compute_signature(stored.notebook))
    except UnicodeEncodeError:
        return ""
