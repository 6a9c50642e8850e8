"""Puts a run's messages together into a cell's outputs, as JupyterLab does, within limits."""

import re
from collections import defaultdict

from paddock_jupyter.protocol.notebooks import Json

MAX_PRINTED_CHARACTERS = 2_000_000
MAX_RICH_BYTES = 32 << 20
_MAX_OUTPUTS = 2000
_TAIL_CHARACTERS = 4000
_SLICE_CHARACTERS = 50_000
_MOVES = re.compile(r"([\r\b\n])")


class _Printed:
    """A stream's text. A carriage return or a backspace moves within the last line."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._lines: list[str] = []
        self._line = ""
        self._cursor = 0

    def write(self, text: str) -> int:
        """Returns how much longer the text is now."""
        before, first_new = len(self._line), len(self._lines)
        if self._cursor == before and "\r" not in text and "\b" not in text:
            whole, newline, self._line = (self._line + text).rpartition("\n")
            self._cursor = len(self._line)
            self._lines += [whole + newline] * bool(newline)
        else:
            for part in _MOVES.split(text):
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
    """Past a limit, only the end of what is printed and any error are kept, with a note."""

    def __init__(self) -> None:
        # Rises with each change.
        self.revision = 0
        self.all_dropped = 0
        # New contents for displays that other cells show.
        self.foreign_updates: dict[str, Json] = {}
        self._clear()

    def take(self, kind: str, content: Json, size: int) -> None:
        """`size` is the message's whole, of which `content` may hold only the beginning."""
        if kind == "clear_output":
            self._clears_next = True
            if not content.get("wait"):
                self._clear()
        elif kind == "update_display_data":
            self._update(content, size)
        elif kind in ("stream", "display_data", "execute_result", "error"):
            if self._clears_next:
                self._clear()
            self._add(kind, content, size)
        else:
            return
        self.revision += 1

    def as_list(self) -> list[Json]:
        kept = [item.output() if isinstance(item, _Printed) else item for item in self._items]
        if not self._dropped:
            return [*kept, *self._errors_past_limit]
        note = (
            f"\n[About {self._dropped:,} characters of output were left out. A cell keeps "
            f"{MAX_PRINTED_CHARACTERS:,} printed ones, {_MAX_OUTPUTS:,} outputs and "
            f"{MAX_RICH_BYTES >> 20} MB.]\n"
        )
        ending = _Printed("stderr")
        ending.write(note + self._tail)
        return [*kept, ending.output(), *self._errors_past_limit]

    def _clear(self) -> None:
        self.displays: defaultdict[str, list[int]] = defaultdict(list)
        self._items: list[_Printed | Json] = []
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

    def _stream_with_room(self, name: str) -> _Printed | None:
        last = self._items[-1] if self._items else None
        if self._printed >= MAX_PRINTED_CHARACTERS:
            return None
        if isinstance(last, _Printed) and last.name == name:
            return last
        if len(self._items) >= _MAX_OUTPUTS:
            return None
        self._items.append(stream := _Printed(name))
        return stream

    def _drop(self, size: int) -> None:
        self._dropped += size
        self.all_dropped += size

    def _display(self, kind: str, content: Json) -> None:
        output = {"output_type": kind, **_bundle(content)}
        if kind == "execute_result":
            output["execution_count"] = content.get("execution_count")
        if display_id := _display_id(content):
            self._replace(display_id, _bundle(content))
            self.displays[display_id].append(len(self._items))
        self._items.append(output)

    def _update(self, content: Json, size: int) -> None:
        display_id = _display_id(content)
        if size > MAX_RICH_BYTES:
            self._drop(size)
        elif display_id in self.displays:
            self._replace(display_id, _bundle(content))
        elif len(self.foreign_updates) < _MAX_OUTPUTS:
            self.foreign_updates[display_id] = _bundle(content)

    def _replace(self, display_id: str, bundle: Json) -> None:
        for index in self.displays.get(display_id, []):
            self._items[index] = {"output_type": "display_data", **bundle}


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
