"""Takes and loads the snapshots of one life of a kernel."""

import asyncio
import re
import time
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from paddock_jupyter.notebooks.documents.document import Document
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.in_kernel.snapshots.errors import CRASHED, TOO_SLOW
from paddock_jupyter.notebooks.in_kernel.snapshots.loading import LoadRequest
from paddock_jupyter.notebooks.in_kernel.snapshots.saving import SaveRequest
from paddock_jupyter.notebooks.kernels.channel import Channel
from paddock_jupyter.results.kernel_lives import KernelLife
from paddock_jupyter.results.restores import Restores, RunHistory
from paddock_jupyter.snapshots import kernel_calls, memory
from paddock_jupyter.snapshots.kernel_calls import KernelBusyError, SnapshotError
from paddock_jupyter.snapshots.manifest import SavedKernel
from paddock_jupyter.snapshots.store import SnapshotStore

NOT_RESTORED = "No variable was changed"
_MAY_SEED = re.compile("random|seed", re.IGNORECASE)
_LOW_MEMORY = "there is too little free memory"


@dataclass(frozen=True)
class SnapshotLimits:
    max_bytes: int
    seconds: float


@dataclass
class KernelMemory:
    """What is remembered about one life of a kernel."""

    # Requests reach the kernel in the order in which they ask for this lock.
    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    has_code: bool = False
    has_restored: bool = False
    # While it has any of these variables, the kernel writes its snapshots itself.
    hanging_in_forks: set[str] = field(default_factory=set)
    # By the identity of each object that is not tried again, the reason.
    hanging: dict[str, str] = field(default_factory=dict)
    lost: set[str] = field(default_factory=set)
    # A value pickles a little differently once it has been loaded. This maps the new fingerprints
    # to the old, so that a restored value does not seem to have changed.
    same_as: dict[str, str] = field(default_factory=dict)
    # Set once `same_as` covers the latest restore.
    last_restore: asyncio.Event | None = None


@dataclass(frozen=True)
class Load:
    """`sources` has the snapshot that each variable and setting in the request comes from."""

    request: LoadRequest
    sources: dict[str, SavedKernel]
    setting_sources: dict[str, SavedKernel]


@dataclass(frozen=True)
class Saving:
    """A snapshot whose moment has passed, but which may still be being written."""

    answer: dict[str, Any]
    at: float
    names: list[str] | None
    is_dry_run: bool
    load: Load | None
    earlier_restore: asyncio.Event | None
    own_restore: asyncio.Event | None

    @property
    def next_count(self) -> int:
        return int(self.answer["next_count"])


@dataclass(frozen=True)
class LiveKernel:
    """Its methods take a folder from `SnapshotStore.working`."""

    document: Document
    channel: Channel
    life: KernelLife
    memory: KernelMemory
    store: SnapshotStore
    restores: Restores
    limits: SnapshotLimits

    async def save(
        self,
        folder: Path,
        *,
        patience: float | None,
        names: list[str] | None = None,
        is_dry_run: bool = False,
    ) -> tuple[SavedKernel, int]:
        """Returns the snapshot, and the kernel's next execution count at that moment."""
        saving = await self.begin(folder, patience=patience, names=names, is_dry_run=is_dry_run)
        return await self.finish(folder, saving, await self.history(saving)), saving.next_count

    async def begin(
        self,
        folder: Path,
        *,
        patience: float | None,
        names: list[str] | None = None,
        is_dry_run: bool = False,
        load: Load | None = None,
        next_count: int | None = None,
    ) -> Saving:
        """Load what `load` says, then fork. Always follow this with `finish`.

        It waits `patience` seconds for a busy kernel. Given `next_count`, it does nothing if a
        cell has run since that was the count.
        """
        await self._lock_when_free(patience)
        try:
            if not self.memory.has_code:
                await kernel_calls.install_code(self.channel)
                self.memory.has_code = True
            request = await self._request(names, is_dry_run, load)
            answer = await kernel_calls.call(
                self.channel, folder, {**request, "next_count": next_count}
            )
        finally:
            self.memory.lock.release()
        if "error" in answer and "loaded" not in answer:
            raise SnapshotError(answer["error"], *([NOT_RESTORED] if load else []))
        earlier, own = self.memory.last_restore, asyncio.Event() if load else None
        self.memory.last_restore = own or earlier
        return Saving(answer, time.time(), names, is_dry_run, load, earlier, own)

    async def history(self, saving: Saving) -> RunHistory:
        """Call this before any of the agent's code runs, but after recording a restore."""
        return await self.restores.history_at(self.life, self.document, saving.next_count)

    async def finish(self, folder: Path, saving: Saving, history: RunHistory) -> SavedKernel:
        try:
            if "process" not in saving.answer:
                raise SnapshotError(saving.answer.get("error", _LOW_MEMORY))
            result = await kernel_calls.wait_for_result(folder, saving.answer["process"])
            facts = {"life_id": self.life.id, "at": saving.at}
            facts |= {"history": [], "asked_for": saving.names, "lost": sorted(self.memory.lost)}
            saved = await asyncio.to_thread(SavedKernel.model_validate, {**result, **facts})
            self._learn_what_hangs(saved, was_forked=saving.answer["process"] is not None)
            if saving.earlier_restore:
                await saving.earlier_restore.wait()
            if saving.load:
                self._learn_same_values(saved, saving.load, saving.answer["loaded"])
        finally:
            if saving.own_restore:
                saving.own_restore.set()
        if not any(run.code is None or _MAY_SEED.search(run.code) for run in history.runs):
            # Each connection to IPython draws from this, and unseeded its state matters to nobody.
            saved.settings.pop("random generator", None)
        saved.replace_fingerprints(self.memory.same_as)
        if not saving.is_dry_run:
            await self.store.put(saved, history, result["bytes_written"])
        return saved

    async def _lock_when_free(self, patience: float | None) -> None:
        try:
            async with asyncio.timeout(patience):
                await self.memory.lock.acquire()
                try:
                    await self.channel.wait_until_free(lambda: None)
                except BaseException:
                    self.memory.lock.release()
                    raise
        except TimeoutError:
            raise KernelBusyError from None
        except NotebookError:
            raise SnapshotError("the kernel ended or restarted") from None

    async def _request(
        self, names: list[str] | None, is_dry_run: bool, load: Load | None
    ) -> dict[str, Any]:
        pid = getattr(self.channel.manager.provisioner, "pid", None)
        room = await asyncio.to_thread(memory.measure, pid)
        if not room.is_enough:
            raise SnapshotError(_LOW_MEMORY, *([NOT_RESTORED] if load else []))
        save = SaveRequest(
            objects_folder=str(self.store.objects_folder),
            max_bytes=self.limits.max_bytes,
            max_stream_bytes=room.max_stream_bytes(self.limits.max_bytes),
            names=names,
            is_dry_run=is_dry_run,
            hanging=self.memory.hanging,
        )
        if load:
            size = sum(_size_of(part) for part in load.request.parts)
            if size > room.free:
                raise SnapshotError(_LOW_MEMORY, NOT_RESTORED)
            room = memory.Memory(room.free - size, room.kernel + size)
        return {
            "save": asdict(save) if room.is_enough else None,
            "load": vars(load.request) if load else None,
            "seconds": self.limits.seconds,
            "may_fork": room.allows_fork and not self.memory.hanging_in_forks,
            "spare_memory": room.spare_for_fork,
        }

    def _learn_what_hangs(self, saved: SavedKernel, *, was_forked: bool) -> None:
        """What hangs in a fork may only lack one of the kernel's threads, so the kernel tries next.

        It never tries what could not be interrupted, except for Polars, where that is the cause.
        """
        known = self.memory
        for name, one in saved.variables.items():
            is_stuck = one.reason in (TOO_SLOW, CRASHED)
            if is_stuck and was_forked and (one.reason == TOO_SLOW or one.library == "polars"):
                if one.fingerprint not in known.hanging:
                    known.hanging_in_forks.add(name)
            elif is_stuck:
                known.hanging[one.fingerprint] = one.reason
                known.hanging_in_forks.discard(name)
        known.hanging_in_forks = {
            name
            for name in known.hanging_in_forks
            if name in saved.variables or not saved.covers(name)
        }

    def _learn_same_values(self, saved: SavedKernel, load: Load, loaded: dict[str, Any]) -> None:
        same_as = self.memory.same_as
        bound: Collection[str] = set(load.request.bind) - loaded["failed"].keys()
        for name in saved.variables.keys() & bound:
            source = load.sources[name]
            same_as[saved.variables[name].fingerprint] = source.variables[name].fingerprint
            part, earlier = saved.part_of.get(name), source.part_of[name]
            if part and part.names == earlier.names and all(one in bound for one in part.names):
                same_as[part.fingerprint] = earlier.fingerprint
        for name in loaded["settings"]:
            now, before = saved.settings.get(name), load.setting_sources[name].settings[name]
            if now and before:
                same_as[now.fingerprint] = before.fingerprint


def _size_of(part: dict[str, Any]) -> int:
    return sum(size for chunks in (part["stream"], *part["buffers"]) for _, size, _ in chunks)
