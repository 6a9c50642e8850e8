"""Puts a run's messages together into a cell's outputs, as JupyterLab does, within limits."""

import re
from collections import defaultdict

from paddock_jupyter.protocol.notebooks import Json

OUTPUT_KINDS = ("stream", "display_data", "execute_result", "error")
MAX_PRINTED_CHARACTERS = 2_000_000
MAX_RICH_BYTES = 32 << 20
_MAX_OUTPUTS = 2000
_TAIL_CHARACTERS = 4000
_SLICE_CHARACTERS = 50_000
_CURSOR_MOVES = re.compile(r"([\r\b\n])")


class _StreamText:
    """A stream's text. A carriage return or a backspace moves within the last line."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lines: list[str] = []
        self._line = ""
        self._cursor = 0

    def write(self, text: str) -> int:
        """Add the text, and return by how many characters the stream grew."""
        before, first_new = len(self._line), len(self._lines)
        if self._cursor == before and "\r" not in text and "\b" not in text:
            whole, newline, self._line = (self._line + text).rpartition("\n")
            self._cursor = len(self._line)
            if newline:
                self._lines.append(whole + newline)
        else:
            for part in _CURSOR_MOVES.split(text):
                self._type(part)
        return sum(map(len, self._lines[first_new:])) + len(self._line) - before

    def output(self) -> Json:
        text = "".join(self._lines) + self._line
        return {"output_type": "stream", "name": self.name, "text": text}

    def _type(self, part: str) -> None:
        line, cursor = self._line, self._cursor
        if part == "\n":
            self._lines.append(f"{line}\n")
            self._line, self._cursor = "", 0
        elif part == "\r":
            self._cursor = 0
        elif part != "\b":
            self._line = line[:cursor] + part + line[cursor + len(part) :]
            self._cursor += len(part)
        elif cursor:
            self._line, self._cursor = line[: cursor - 1] + line[cursor + 1 :], cursor - 1


class Outputs:
    """The outputs of one run.

    Past a limit, only the end of the printed text and the last error are kept, with a note that
    says so.
    """

    def __init__(self) -> None:
        # Rises with each change.
        self.revision = 0
        self.all_dropped = 0
        # By display id, the newest contents, which other cells may have to show too.
        self.display_updates: dict[str, Json] = {}
        self._clear()
        self._was_cleared = False

    @property
    def size(self) -> int:
        """About how many bytes are kept."""
        return self._printed + self._rich_bytes

    def take(self, kind: str, content: Json, size: int) -> None:
        """Add a kernel message. `size` is its full size, though `content` may be cut short."""
        if kind == "clear_output":
            self._clears_next = True
            if not content.get("wait"):
                self._clear()
        elif kind == "update_display_data":
            self._update(content, size)
            return
        elif kind in OUTPUT_KINDS:
            if self._clears_next:
                self._clear()
            self._add(kind, content, size)
        else:
            return
        self.revision += 1

    def update_displays(self, updates: dict[str, Json]) -> bool:
        """Give new contents to displays, by their ids. Returns whether any of them is here."""
        found = self._displays.keys() & updates.keys()
        for display_id in found:
            for index in self._displays[display_id]:
                self._items[index] = {"output_type": "display_data", **updates[display_id]}
            self.revision += 1
        return bool(found)

    def prepend(self, earlier: list[Json]) -> None:
        """Put outputs that were there before the run in front, unless the run has cleared them."""
        if self._was_cleared:
            return
        self._items[:0] = earlier
        for indexes in self._displays.values():
            indexes[:] = [index + len(earlier) for index in indexes]

    def as_list(self) -> list[Json]:
        kept = [item.output() if isinstance(item, _StreamText) else item for item in self._items]
        if not self._dropped:
            return [*kept, *self._errors_past_limit]
        note = (
            f"\n[About {self._dropped:,} characters of output were left out. A cell keeps "
            f"{MAX_PRINTED_CHARACTERS:,} printed ones, {_MAX_OUTPUTS:,} outputs and "
            f"{MAX_RICH_BYTES >> 20} MB.]\n"
        )
        ending = _StreamText("stderr")
        ending.write(note + self._tail)
        return [*kept, ending.output(), *self._errors_past_limit]

    def _clear(self) -> None:
        self._was_cleared = True
        self._displays: defaultdict[str, list[int]] = defaultdict(list)
        self._items: list[_StreamText | Json] = []
        self._errors_past_limit: list[Json] = []
        self._printed = self._rich_bytes = self._dropped = 0
        self._tail = ""
        self._clears_next = False

    def _add(self, kind: str, content: Json, size: int) -> None:
        has_room = len(self._items) < _MAX_OUTPUTS and self._rich_bytes + size <= MAX_RICH_BYTES
        if kind == "stream":
            self._print(content.get("name", "stdout"), content.get("text", ""))
            self._drop(content.get("left_out", 0))
        elif kind == "error" and (self._dropped or not has_room):
            self._errors_past_limit = [_error(content)]
        elif kind == "error":
            self._rich_bytes += size
            self._items.append(_error(content))
        elif has_room:
            self._rich_bytes += size
            self._display(kind, content)
        else:
            self._drop(size)

    def _print(self, name: str, text: str) -> None:
        start = 0
        while start < len(text) and (stream := self._stream_with_room(name)):
            end = start + min(_SLICE_CHARACTERS, MAX_PRINTED_CHARACTERS - self._printed)
            self._printed += stream.write(text[start:end])
            start = end
        if start < len(text):
            ending = text[max(start, len(text) - _TAIL_CHARACTERS) :]
            self._tail = (self._tail + ending)[-_TAIL_CHARACTERS:]
            self._drop(len(text) - start)

    def _stream_with_room(self, name: str) -> _StreamText | None:
        last = self._items[-1] if self._items else None
        if self._printed >= MAX_PRINTED_CHARACTERS:
            return None
        if isinstance(last, _StreamText) and last.name == name:
            return last
        if len(self._items) >= _MAX_OUTPUTS:
            return None
        self._items.append(stream := _StreamText(name))
        return stream

    def _drop(self, size: int) -> None:
        self._dropped += size
        self.all_dropped += size

    def _display(self, kind: str, content: Json) -> None:
        output = {"output_type": kind, **_bundle(content)}
        if kind == "execute_result":
            output["execution_count"] = content.get("execution_count")
        if display_id := _display_id(content):
            self._update(content, 0)
            self._displays[display_id].append(len(self._items))
        self._items.append(output)

    def _update(self, content: Json, size: int) -> None:
        display_id = _display_id(content)
        if size > MAX_RICH_BYTES:
            self._drop(size)
            return
        self.update_displays({display_id: _bundle(content)})
        if display_id in self.display_updates or len(self.display_updates) < _MAX_OUTPUTS:
            self.display_updates[display_id] = _bundle(content)


def _bundle(content: Json) -> Json:
    return {"data": content.get("data") or {}, "metadata": content.get("metadata") or {}}


def _display_id(content: Json) -> str:
    return str((content.get("transient") or {}).get("display_id") or "")


def _error(content: Json) -> Json:
    return {
        "output_type": "error",
        "ename": content.get("ename", "Error"),
        "evalue": content.get("evalue", ""),
        "traceback": content.get("traceback", []),
    }
