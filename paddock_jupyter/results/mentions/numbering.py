"""Follows a chat's log to learn which notebooks its agent means, and by which numbers."""

import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import PurePosixPath

from paddock_jupyter.engines.tool_events import OWN_SERVER
from paddock_jupyter.protocol import events

_NOTEBOOK_TOOL = re.compile(rf"mcp__{OWN_SERVER}__(?:notebook|cell|kernel)_")
# These follow the wording of the tools' results, and the tests of mentions run the real tools.
_WITH_ID = re.compile(r"\b([0-9]{1,6}) \(id (\S+)\)")
_WITHOUT_ID = re.compile(r"\b[Cc]ells? ([0-9]{1,6}(?:, [0-9]{1,6})*)")
_ADDED = re.compile(r"^Added cell ([0-9]{1,6}) \(id (\S+)\)\.$", re.M)
_DELETED = re.compile(r"\ACell ([0-9]{1,6}) \(id \S+\) is deleted\.")
_MOVED = re.compile(r"\AMoved cell ([0-9]{1,6}), which is now cell ([0-9]{1,6})\.")
# These stand in for the id where the agent was told only a number. It is in doubt once cells may
# have moved.
_IN_PLACE, _IN_DOUBT = " in place", " in doubt"


class Numbering:
    """The paths of notebooks that tools used are as the agent gave them, from the chat's folder.

    Those in `in_view` are from the Jupyter root.
    """

    def __init__(self) -> None:
        self.used_in_turn: list[str] = []
        self.last_used: str | None = None
        self.in_view: list[str] = []
        # The ids of the cells that the agent has added or moved in this turn.
        self.placed_in_turn: set[str] = set()
        self._calls: dict[str, events.ToolCall] = {}
        # By a notebook's file name and a number, the id that the agent last saw under that number.
        self._told: defaultdict[str, dict[int, str]] = defaultdict(dict)

    def agrees(self, name: str, number: int, cell_id: str) -> bool:
        """False if this number may mean another cell to the agent than the one now there."""
        return self._told[name].get(number, _IN_PLACE) in (_IN_PLACE, cell_id)

    def take(self, log: Iterable[events.Event]) -> None:
        for event in log:
            if isinstance(event, events.UserMessage):
                self._begin_turn(event)
            elif isinstance(event, events.Forked) and event.variant:
                self.last_used = None
            elif isinstance(event, events.ToolCall) and _NOTEBOOK_TOOL.match(event.name):
                self._calls[event.call_id] = event
            elif isinstance(event, events.ToolResult) and event.call_id in self._calls:
                self._take_result(self._calls.pop(event.call_id), event.output)

    def _begin_turn(self, message: events.UserMessage) -> None:
        self.used_in_turn, self.placed_in_turn = [], set()
        self.in_view = [focus.path for focus in message.focus]
        # The user may have moved cells since the last turn.
        for told in self._told.values():
            _doubt_from(1, told)
        for focus in message.focus:
            if focus.cell_number and focus.cell_id:
                self._told[PurePosixPath(focus.path).name][focus.cell_number] = focus.cell_id

    def _take_result(self, call: events.ToolCall, output: str) -> None:
        path = str(call.input.get("path", ""))
        self.last_used = path
        if path not in self.used_in_turn:
            self.used_in_turn.append(path)
        told, moved = self._told[PurePosixPath(path).name], _MOVED.match(output)
        added = _ADDED.findall(output)
        shifted = [*(number for number, _ in added), *_DELETED.findall(output)]
        if shifted := [*shifted, *(moved.groups() if moved else ())]:
            _doubt_from(min(map(int, shifted)), told)
        for numbers in _WITHOUT_ID.findall(output):
            told.update(dict.fromkeys(map(int, numbers.split(", ")), _IN_PLACE))
        told.update((int(number), cell_id) for number, cell_id in _WITH_ID.findall(output))
        self.placed_in_turn.update(cell_id for _, cell_id in added)
        if moved:
            cell_id = str(call.input.get("cell_id"))
            told.update(dict.fromkeys(map(int, moved.groups()), cell_id))
            self.placed_in_turn.add(cell_id)


def _doubt_from(first: int, told: dict[int, str]) -> None:
    for number, cell_id in told.items():
        if number >= first and cell_id == _IN_PLACE:
            told[number] = _IN_DOUBT
