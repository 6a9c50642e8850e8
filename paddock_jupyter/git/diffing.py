"""Compares two texts with git, because difflib would take minutes on some large tables."""

import re
import tempfile
from pathlib import Path

from paddock_jupyter.git import program
from paddock_jupyter.protocol.changes import DiffLine

_DIFF = ("diff", "--no-index", "--no-ext-diff", "--no-textconv", "--no-color", "--text", "-U3")
_HUNK = re.compile(r"@@ -(\d+)(?:,\d+)? \+(\d+)")
_LINE_CHARACTERS = 2000


def line_diff(before: bytes, after: bytes) -> list[DiffLine]:
    if before == after:
        return []
    with tempfile.TemporaryDirectory() as name:
        Path(name, "a").write_bytes(before)
        Path(name, "b").write_bytes(after)
        plain = {"core.autocrlf": "false", "diff.suppressBlankEmpty": "false"}
        patch = program.run(Path(name), *_DIFF, "a", "b", settings=plain).stdout
    lines: list[DiffLine] = []
    old = new = -1
    for line in patch.decode(errors="replace").split("\n"):
        mark, text = line[:1], line[1 : _LINE_CHARACTERS + 1].removesuffix("\r")
        if hunk := _HUNK.match(line):
            old, new = map(int, hunk.groups())
            if lines:
                lines.append(DiffLine(mark="@", number=new, text=""))
        elif old >= 0 and mark in ("+", "-", " "):
            number = old if mark == "-" else new
            lines.append(DiffLine.model_validate({"mark": mark, "number": number, "text": text}))
            if mark != "+":
                old += 1
            if mark != "-":
                new += 1
    return lines
