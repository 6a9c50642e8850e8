"""Reads and writes snapshots in the checkpoints' store, off the event loop."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from pathlib import Path
from typing import TypeVar

from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.checkpoints.snapshot_records import KeptSnapshot, SnapshotRecords
from paddock_jupyter.notebooks.in_kernel.snapshots import chunks
from paddock_jupyter.notebooks.in_kernel.snapshots.chunks import Chunk, ChunkStore
from paddock_jupyter.notebooks.in_kernel.snapshots.errors import StoreError
from paddock_jupyter.results.restores import RunHistory
from paddock_jupyter.snapshots.kernel_calls import SnapshotError
from paddock_jupyter.snapshots.manifest import SavedKernel

T = TypeVar("T")

# A history grows at its end, so with small chunks a snapshot stores little of it again.
_HISTORY_CHUNK_BYTES = 64 << 10
_CANNOT_READ = "The saved variables cannot be used"


class SnapshotStore:
    """Every failure is raised as a SnapshotError."""

    def __init__(self, checkpoints: Checkpoints) -> None:
        self._checkpoints = checkpoints
        self._store = checkpoints.store
        self.objects_folder = self._store.objects.folder
        self._chunks = ChunkStore(str(self.objects_folder))
        self._changing_records = asyncio.Lock()

    @asynccontextmanager
    async def working(self) -> AsyncIterator[Path]:
        """No snapshot is deleted during the block. Yields a folder to share with the kernel."""
        work = await _in_thread(self._store.begin_snapshot_work)
        try:
            yield work.folder
        except SnapshotError:
            # What was written before the failure may be what fills the disk.
            self._store.is_collection_owed = True
            raise
        finally:
            await asyncio.to_thread(work.close)
            self._checkpoints.collect_garbage_if_due()

    def collect_garbage_soon(self) -> None:
        self._store.is_collection_owed = True
        self._checkpoints.collect_garbage_if_due()

    async def with_records(self, use: Callable[[SnapshotRecords], T]) -> T:
        async with self._changing_records:
            return await _in_thread(lambda: use(self._store.snapshots))

    async def put(self, saved: SavedKernel, history: RunHistory, bytes_written: int) -> None:
        """Completes `saved`. `bytes_written` are those that the kernel wrote."""

        def write() -> None:
            store, text = ChunkStore(str(self.objects_folder)), history.to_json()
            starts = range(0, len(text), _HISTORY_CHUNK_BYTES)
            saved.history = [store.put(text[at : at + _HISTORY_CHUNK_BYTES]) for at in starts]
            saved.name = store.put(saved.model_dump_json().encode()).name
            self._store.objects.bytes_written += bytes_written + store.bytes_written

        await _in_thread(write)

    async def get(self, name: str) -> SavedKernel:
        def read() -> SavedKernel:
            with suppress(FileNotFoundError):
                content = (self.objects_folder / name[:2] / name).read_bytes()
                if chunks.describe(content).name == name:
                    return SavedKernel.model_validate_json(content).model_copy(
                        update={"name": name}
                    )
            raise StoreError("the snapshot is damaged or has been deleted")

        return await _in_thread(read, _CANNOT_READ)

    async def history(self, saved: SavedKernel) -> RunHistory:
        return await _in_thread(lambda: self._read_history(saved.history), _CANNOT_READ)

    def _read_history(self, stored: list[Chunk]) -> RunHistory:
        return RunHistory.from_json(bytes(self._chunks.read(stored)))


def make_latest(
    records: SnapshotRecords, saved: SavedKernel, file: Path, chat_id: str = ""
) -> None:
    """Offer it for Restore. A new kernel with no variables must not hide one that had some."""
    latest = records.latest(file)
    own = [kept for kept in latest if kept.life_id == saved.life_id]
    if (saved.variables or own) and all(kept.at <= saved.at for kept in own):
        chat_id = chat_id or next((kept.chat_id for kept in latest), "")
        records.save_latest(KeptSnapshot(saved.at, saved.name, str(file), saved.life_id, chat_id))


async def _in_thread(work: Callable[[], T], *outcome: str) -> T:
    try:
        return await asyncio.to_thread(work)
    except OSError as error:
        raise SnapshotError(f"the disk failed ({error.strerror})", *outcome) from None
    except StoreError as error:
        raise SnapshotError(str(error), *outcome) from None
