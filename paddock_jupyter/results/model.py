"""The facts from which cell states are worked out."""

from dataclasses import dataclass

from paddock_jupyter.protocol.results import CellStateName


@dataclass(frozen=True, kw_only=True)
class RestoreStep:
    """Values were loaded from a snapshot. A state is known by the uid of the run that led to it.

    The state of a new kernel is "". These fields are stored: see `RunHistory`.
    """

    # The state of which the snapshot was taken, and when.
    source: str = ""
    source_at: float = 0
    # The variables that hold the snapshot's values now, and those that were deleted.
    restored: frozenset[str] = frozenset()
    removed: frozenset[str] = frozenset()
    # They are in the snapshot but could not be loaded, so the kernel keeps what it had.
    lost: frozenset[str] = frozenset()
    # They were not loaded, because they had equal values, and shared the same objects with other
    # variables, at `source` and at `until`. None stands for the state just before the restore.
    unchanged: frozenset[str] = frozenset()
    until: str | None = None
    # The libraries whose global random generators were put back.
    generators: frozenset[str] = frozenset()
    # The kinds of settings that were put back: see `SETTING_KINDS`.
    settings: frozenset[str] = frozenset()
    # A new kernel loaded all of the snapshot, so `restored` and `lost` name all of its variables.
    is_whole: bool = False


@dataclass(frozen=True, kw_only=True)
class Run:
    """One execution in a kernel, whoever sent it. These fields are stored: see `RunHistory`."""

    # As typed, with its magics. None stands for code that is known to have run, but was not seen.
    code: str | None
    # None for throw-away code, which gets no execution count.
    count: int | None = None
    # The cell that it ran from, if that is known.
    cell_id: str | None = None
    has_failed: bool = False
    # When it began, in seconds since 1970. If `is_time_known` is False, it began at any time since.
    at: float = 0
    is_time_known: bool = True
    # Run stale cells ran it. Such a run leaves other cells fresh if it must give the same values.
    is_replay: bool = False
    # For such a run, the execution count that its cell had before.
    replaced_count: int | None = None
    # It is the same in every record and history that has the run.
    uid: str = ""
    # It ran in another life of a kernel, from which values were restored.
    is_imported: bool = False
    # For an imported run, the uid of the run before it in that life. The first has none.
    parent: str = ""
    # Set if this stands for a restore. Its code is then empty.
    restore: RestoreStep | None = None

    @property
    def references(self) -> list[str]:
        """The uids of the runs that it names."""
        uids = [self.parent]
        if self.restore:
            uids += [self.restore.source, self.restore.until or ""]
        return [uid for uid in uids if uid]


@dataclass(frozen=True, kw_only=True)
class CodeCell:
    """`number` is its place among all of the notebook's cells, from 1."""

    id: str
    number: int
    source: str
    execution_count: int | None = None
    shows_error: bool = False
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class CellState:
    """`reason` is a phrase with no full stop, with names in backticks. A fresh cell has none."""

    id: str
    state: CellStateName
    reason: str = ""
    defines: tuple[str, ...] = ()


@dataclass(frozen=True)
class PlannedCell:
    """A cell that Run stale cells runs. `needs` are the planned cells whose results it reads."""

    id: str
    needs: frozenset[str]
