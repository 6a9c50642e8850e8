"""Who runs a chat, among the servers that share one data folder."""

from pathlib import Path
from uuid import uuid4

from filelock import FileLock, Timeout


class Lease:
    """A file lock, which dies with its process, and a note beside it, which does not.

    The note names the holder and the tag of the processes that it starts for the chat. So a note
    found under a free lock means a crash, and says what the crash left running.
    All methods block.
    """

    def __init__(self, folder: Path, chat_id: str, server: str) -> None:
        self._lock = FileLock(folder / f"{chat_id}.lock", thread_local=False, mode=0o600)
        self._note = folder / f"{chat_id}.holder"
        self._request = folder / f"{chat_id}.wanted"
        self._server = server
        self.tag = str(uuid4())

    def acquire(self) -> bool:
        try:
            self._lock.acquire(blocking=False)
        except Timeout:
            return False
        self._request.unlink(missing_ok=True)
        return True

    def sign(self) -> None:
        """Replace the note, once whatever its last writer left is cleared away."""
        self._note.write_text(f"{self.tag}\n{self._server}", encoding="utf-8")

    def signed(self) -> tuple[str, str]:
        """The note's (tag, server), which are empty if there is none."""
        try:
            tag, _, server = self._note.read_text(encoding="utf-8").partition("\n")
        except FileNotFoundError:
            return "", ""
        return tag, server

    def ask_for(self) -> None:
        self._request.touch()

    def is_asked_for(self) -> bool:
        return self._request.exists()

    def release(self, *, clean: bool) -> None:
        """Without `clean` the note stays, and the next holder recovers as after a crash."""
        if clean:
            self._note.unlink(missing_ok=True)
        self._lock.release()

    def discard(self) -> None:
        """Delete the lock's file. Safe only for an id that no other server can know of."""
        Path(self._lock.lock_file).unlink(missing_ok=True)
