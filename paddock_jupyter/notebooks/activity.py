"""What the user has been doing through Jupyter: saving files, typing in cells and running code."""

import math
import time
from collections import Counter, deque
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.documents.registry import Documents
from paddock_jupyter.notebooks.kernels.manager import Kernels

_SAVES_KEPT = 5000


class UserActivity:
    """Times are in seconds since 1970."""

    def __init__(self, server: Any, root: Path, documents: Documents, kernels: Kernels) -> None:
        self._server = server
        self._root = root
        self._documents = documents
        self._kernels = kernels
        self._saves: deque[tuple[float, Path]] = deque(maxlen=_SAVES_KEPT)
        # Until when Paddock ran a notebook's cells at the user's request.
        self._ran_for_user_until: dict[Document, float] = {}
        # How often each kernel has been interrupted, by its id.
        self.interrupts: Counter[str] = Counter()

    @contextmanager
    def running_for_user(self, document: Document) -> Iterator[None]:
        """The cells that run in this block are the user's work, also in an agent's notebook."""
        self._ran_for_user_until[document] = math.inf
        try:
            yield
        finally:
            self._ran_for_user_until[document] = time.time()

    def record_save(self, path: str) -> None:
        """Also for a rename or a deletion. The path is from the Jupyter root."""
        self._saves.append((time.time(), self._root / path.strip("/")))

    def changed_by_user(
        self, since: float, folder: Path, agents_files: Collection[Path]
    ) -> set[str]:
        """The paths, relative to the folder, that the user has changed since that time.

        The agent saves its notebooks through Jupyter too, so in `agents_files` only typing counts.
        """
        files = {file for at, file in self._saves if at >= since and file not in agents_files}
        files.update(self._documents.edited_by_others(since))
        return {file.relative_to(folder).as_posix() for file in files if folder in file.parents}

    async def code_ran(
        self, since: float, folder: Path, agents_files: Collection[Path] = ()
    ) -> bool:
        """Whether a terminal, or a kernel in the folder, is at work or has been since that time.

        The kernels of `agents_files` do not count, nor does one that only waits for a chat.
        """
        for document, until in self._ran_for_user_until.items():
            if until >= since and folder in document.location.file.parents:
                return True
        terminals = self._server.web_app.settings.get("terminal_manager")
        if terminals and any(_was_active(one, since) for one in terminals.list()):
            return True
        for session in await self._server.session_manager.list_sessions():
            file, kernel = self._root / (session["path"] or ""), session["kernel"]
            if folder not in file.parents or file in agents_files:
                continue
            is_active = kernel["execution_state"] == "busy" or _was_active(kernel, since)
            if is_active and not self._kernels.is_waiting_for_chat(kernel["id"]):
                return True
        return False


def _was_active(model: dict[str, Any], since: float) -> bool:
    return datetime.fromisoformat(model["last_activity"]).timestamp() >= since
