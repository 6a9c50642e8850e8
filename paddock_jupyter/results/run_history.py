"""The runs behind a kernel's state at one moment. It is stored with each snapshot of the kernel."""

import json
from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from typing import Any, Self

from paddock_jupyter.results.model import RestoreStep, Run


@dataclass(frozen=True, kw_only=True)
class RunHistory:
    """The runs of one life of a kernel, with those of other lives that it has restored from.

    Each run comes after the runs that it refers to. With no runs, it stands for a new kernel.
    """

    life_id: str = ""
    # When the kernel had this state, in seconds since 1970.
    at: float = 0
    runs: tuple[Run, ...] = ()
    # By a run's uid, the chat whose agent ran it.
    chat_ids: Mapping[str, str] = field(default_factory=dict)

    @property
    def last_uid(self) -> str:
        return self.runs[-1].uid if self.runs else ""

    def to_json(self) -> bytes:
        """A later history of the same life begins with the same bytes, so they are stored once."""
        runs = [_run_to_json(run, self.chat_ids.get(run.uid)) for run in self.runs]
        body = {"runs": runs, "life_id": self.life_id, "at": self.at}
        return json.dumps(body, separators=(",", ":")).encode()

    @classmethod
    def from_json(cls, data: bytes) -> Self:
        """Unknown fields are passed over. Raises `ValueError` if the data is damaged."""
        try:
            body = json.loads(data)
            stored = body.get("runs", [])
            history = cls(
                life_id=body.get("life_id", ""),
                at=body.get("at", 0),
                runs=tuple(map(_run_from_json, stored)),
                chat_ids={one["uid"]: one["chat_id"] for one in stored if "chat_id" in one},
            )
            _check_references(history.runs)
        except (AttributeError, KeyError, TypeError) as error:
            raise ValueError("This is not a history of runs.") from error
        return history


def _run_to_json(run: Run, chat_id: str | None) -> dict[str, Any]:
    body = _without_defaults(run)
    if run.restore:
        body["restore"] = _without_defaults(run.restore)
    if chat_id:
        body["chat_id"] = chat_id
    return body


def _without_defaults(value: Run | RestoreStep) -> dict[str, Any]:
    body = {}
    for one in fields(value):
        item = getattr(value, one.name)
        if one.default is MISSING or item != one.default:
            body[one.name] = sorted(item) if isinstance(item, frozenset) else item
    return body


def _run_from_json(body: dict[str, Any]) -> Run:
    run = Run(**_known_fields(Run, {"code": None} | body))
    if "restore" in body:
        return replace(run, restore=RestoreStep(**_known_fields(RestoreStep, body["restore"])))
    return run


def _known_fields(kind: type[Run | RestoreStep], body: dict[str, Any]) -> dict[str, Any]:
    names = {one.name for one in fields(kind)}
    return {
        name: frozenset(item) if isinstance(item, list) else item
        for name, item in body.items()
        if name in names
    }


def _check_references(runs: tuple[Run, ...]) -> None:
    known = {""}
    for run in runs:
        if run.uid in known or not known.issuperset(run.references):
            raise ValueError("This history of runs is incomplete.")
        known.add(run.uid)
