"""The end of a running cell's outputs, as a few short lines and progress bars."""

import re
from collections.abc import Sequence

from paddock_jupyter.notebooks.outputs.rendering import render
from paddock_jupyter.protocol.frames import OutputLine
from paddock_jupyter.protocol.notebooks import Json

_MAX_LINES = 5
_MAX_WIDGET_BARS = 3
_LINE_CHARACTERS = 300
# Only this much is looked at, so that the cost does not grow with what the cell has printed.
_OUTPUTS_READ = 20
_CHARACTERS_READ = 4000
# tqdm draws "Training:  45%|████▌     | 45/100 [00:04<00:05, 9.9it/s]".
_TEXT_BAR = re.compile(r"(?<!\d)(\d{1,3})%\|[^|]*\|")
# This follows the wording in `widget_views.py`.
_WIDGET_BAR = re.compile(
    r"\[(?:Int|Float)Progress(?: “(.*?)”)?: (-?[\d.]+(?:e[+-]\d+)?) of ([\d.]+(?:e[+-]\d+)?)\]"
)
# Without a total, tqdm counts as "5/? [" or "5it [", and shows its widget as full.
_NO_TOTAL = re.compile(r"/\? \[|(?<![\w/.])[\d.]+[A-Za-z]+ \[")


def last_lines(outputs: Sequence[Json]) -> list[OutputLine]:
    """`outputs` are those of `Execution.visible_outputs`.

    A widget's bar is updated in its place above the later outputs, so those never push it out.
    """
    bars, others = [], []
    for output in outputs:
        if bar := _widget_bar(output):
            bars.append(bar)
        else:
            others.append(output)
    text = render([_ending(output) for output in others[-_OUTPUTS_READ:]]).text
    lines = [line.rstrip() for line in text.splitlines() if line.strip()]
    return [*bars[-_MAX_WIDGET_BARS:], *map(_printed_line, lines[-_MAX_LINES:])]


def _widget_bar(output: Json) -> OutputLine | None:
    text = str((output.get("data") or {}).get("text/plain", ""))[:_LINE_CHARACTERS]
    found = _WIDGET_BAR.search(text)
    if not found:
        return None
    label, value, total = found.groups()
    around = " ".join(f"{text[: found.start()]} {text[found.end() :]}".split())
    if _NO_TOTAL.search(around) or not float(total):
        return OutputLine(text=around)
    words = f"{label or ''} {around or f'{value} of {total}'}".strip()
    return OutputLine(text=words, progress=min(max(float(value) / float(total), 0), 1))


def _printed_line(line: str) -> OutputLine:
    if len(line) > _LINE_CHARACTERS:
        return OutputLine(text=f"…{line[-_LINE_CHARACTERS:]}")
    if found := _TEXT_BAR.search(line):
        words = " ".join(f"{line[: found.end(1) + 1]} {line[found.end() :]}".split())
        return OutputLine(text=words, progress=min(int(found[1]) / 100, 1))
    return OutputLine(text=line)


def _ending(output: Json) -> Json:
    if output.get("output_type") == "stream":
        return output | {"text": output["text"][-_CHARACTERS_READ:]}
    if output.get("output_type") == "error":
        return output | {"traceback": []}
    data = output.get("data") or {}
    short = {
        kind: value[-_CHARACTERS_READ:] if isinstance(value, str) else ""
        for kind, value in data.items()
    }
    return output | {"data": short}
