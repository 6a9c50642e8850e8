"""The two forms that a transcript has on disk. Everything here blocks.

`ID.jsonl` is a whole transcript, which Claude Code can resume. Once a revert has replaced it, most
of it is repeated in its successor. It then becomes `ID.tail`: one line that says how many entries
to take from the start of the successor, followed by the remaining entries. Claude Code only
appends to the successor, so that start does not change.

A file appears only when it is complete, and the whole form is deleted only after the tail is in
place. If a crash leaves both, the whole form is used.
"""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any, BinaryIO

Entry = dict[str, Any]

_NAMED_BY_UUID = "????????-????-????-????-????????????.jsonl"


@dataclass(frozen=True)
class _SharedStart:
    """A tail's first line. It is saved under these field names, so they must not change."""

    successor: str
    count: int
    # The id of the last shared entry, which shows whether the successor is still intact.
    last_uuid: str


def read(path: Path) -> Iterator[Entry]:
    """The entries of the transcript `path`, in either form. A lost transcript has none."""
    try:
        file = path.open("rb")
    except FileNotFoundError:
        yield from _read_through_successors(path)
        return
    with file:
        yield from _parse(file)


def write(path: Path, entries: Iterable[Entry]) -> None:
    unfinished = path.with_suffix(".part")
    try:
        with unfinished.open("w", encoding="utf-8") as file:
            for entry in entries:
                file.write(json.dumps(entry, separators=(",", ":")) + "\n")
            file.flush()
            os.fsync(file.fileno())
        unfinished.replace(path)
    finally:
        unfinished.unlink(missing_ok=True)


def shrink(paths: Sequence[Path]) -> None:
    """Store only once what a chat's transcripts share, and delete the copies that it never used.

    `paths` are all of the chat's transcripts, oldest first. The last is in use, and stays whole.
    """
    folder = paths[-1].parent
    for unused in {*folder.glob(_NAMED_BY_UUID), *folder.glob("*.part")} - set(paths):
        # The transcript in use may be being written for the first time.
        if unused.stem != paths[-1].stem:
            unused.unlink(missing_ok=True)
    whole = [path for path in dict.fromkeys(paths) if path.exists()]
    # Transcripts that descend from one another begin with the same entry.
    latest_by_first_entry: dict[str | None, Path] = {}
    successors: dict[Path, Path] = {}
    for path in reversed(whole):
        first_uuid = next(read(path), {}).get("uuid")
        if first_uuid in latest_by_first_entry:
            successors[path] = latest_by_first_entry[first_uuid]
        latest_by_first_entry[first_uuid] = path
    for path in whole:
        if path in successors:
            _replace_with_tail(path, successors[path])


def is_cost_state(entry: Entry) -> bool:
    """Whether the entry holds one process's usage totals, which no copy inherits."""
    return entry.get("type") == "cost-state"


def _replace_with_tail(path: Path, successor: Path) -> None:
    shared = _find_shared_start(path, successor)
    if shared is None:
        return
    tail = islice(_without_cost_states(read(path)), shared.count, None)
    write(path.with_suffix(".tail"), [asdict(shared), *tail])
    path.unlink()


def _find_shared_start(path: Path, successor: Path) -> _SharedStart | None:
    """Returns None unless they share a prompt, since a transcript without one is begun afresh."""
    shared = None
    has_prompt = False
    pairs = zip(
        _without_cost_states(read(path)), _without_cost_states(read(successor)), strict=False
    )
    for count, (ours, theirs) in enumerate(pairs, start=1):
        ours.pop("sessionId", None)
        theirs.pop("sessionId", None)
        if ours != theirs:
            break
        if ours.get("type") == "user":
            has_prompt = True
        if has_prompt and "uuid" in ours:
            shared = _SharedStart(successor.stem, count, ours["uuid"])
    return shared


def _read_through_successors(path: Path) -> list[Entry]:
    """Follow the tails to a whole transcript, and then apply them to it in reverse."""
    tails: list[tuple[_SharedStart, list[Entry]]] = []
    while (entries := _read_file(path)) is None:
        lines = _read_file(path.with_suffix(".tail"))
        if not lines or "successor" not in lines[0]:
            return []
        shared = _SharedStart(**lines[0])
        tails.append((shared, lines[1:]))
        path = path.with_stem(shared.successor)
    for shared, tail in reversed(tails):
        if len(entries) < shared.count or entries[shared.count - 1].get("uuid") != shared.last_uuid:
            return []
        entries = entries[: shared.count] + tail
    return entries


def _read_file(path: Path) -> list[Entry] | None:
    with suppress(FileNotFoundError), path.open("rb") as file:
        return list(_without_cost_states(_parse(file)))
    return None


def _parse(file: BinaryIO) -> Iterator[Entry]:
    for line in file:
        # A crash can leave a partly written line. Claude Code skips such lines too.
        with suppress(ValueError):
            if isinstance(entry := json.loads(line), dict):
                yield entry


def _without_cost_states(entries: Iterable[Entry]) -> Iterator[Entry]:
    return (entry for entry in entries if not is_cost_state(entry))
