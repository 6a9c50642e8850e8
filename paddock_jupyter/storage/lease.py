"""Decides which of the servers that share a data folder runs a chat."""

from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class Lease:
    """A file lock on one chat, and a holder file beside it.

    The holder file names the server, and the tag of the processes that it starts for the chat. The
    lock ends with its process, but the file does not. So if an unlocked chat still has a holder
    file, its server crashed, and the tag finds the processes that it left running. All methods
    block.
    """

    def __init__(self, folder: Path, chat_id: str, server: str) -> None:
        self._lock = FileLock(folder / f"{chat_id}.lock", thread_local=False, mode=0o600)
        self._holder_file = folder / f"{chat_id}.holder"
        self._request_file = folder / f"{chat_id}.wanted"
        self._server = server
        self.tag = str(uuid4())

    def acquire(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        self._request_file.unlink(missing_ok=True)
        return True

    def write_holder(self) -> None:
        """Write the holder file. First end any processes that the previous holder left running."""
        self._holder_file.write_text(f"{self.tag}\n{self._server}", encoding="utf-8")

    def read_holder(self) -> tuple[str, str]:
        """Return the tag and the server from the holder file, or empty strings if there is none."""
        try:
            tag, _, server = self._holder_file.read_text(encoding="utf-8").partition("\n")
        except FileNotFoundError:
            return "", ""
        return tag, server

    def request_release(self) -> None:
        """Ask the server that holds the lease to release it."""
        self._request_file.touch()

    def is_release_requested(self) -> bool:
        return self._request_file.exists()

    def release(self, *, clean: bool) -> None:
        """Unlock.

        Unless `clean`, the holder file stays and the next holder recovers as from a crash.
        """
        if clean:
            self._holder_file.unlink(missing_ok=True)
        self._lock.release()

    def discard(self) -> None:
        """Delete the lock's file. Safe only for an id that no other server can know of."""
        Path(self._lock.lock_file).unlink(missing_ok=True)
