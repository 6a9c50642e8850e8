"""What a command of Codex's is, and whether it only reads: Codex has no other way to read."""

import re
import shlex
from collections.abc import Iterator

_SHELL = re.compile(r"(/usr(/local)?|/opt/homebrew)?/bin/(ba|z|da)?sh")
# Words and quotes in which a shell does nothing but split, and pipes between them.
_INERT = re.compile(r"""(?:[\w./:=@%+, -]|'[^']*'|"[^"$`\\!]*"|(?<= )\|(?= ))*""")
_STAGE = re.compile(r"""(?:[^|'"]|'[^']*'|"[^"]*")+""")
_LINES = re.compile(r"\d+(,(\d+|\$))?p")
# By program: its harmless switches, and its options that take a value.
_READERS = {
    "cat": ("-n", ()),
    "nl": ("-ba", ()),
    "head": (r"-n?\d+", ("-n", "-c")),
    "tail": (r"-n?\d+", ("-n", "-c")),
    "wc": ("-[lcwm]+", ()),
    "ls": ("-[1alhtS]+", ()),
    "pwd": ("", ()),
    "sed": ("-n", ()),
    "rg": ("-[nilFSwcH]+|--files|--no-heading", ("-A", "-B", "-C", "-m", "-t")),
}


class _NotPlainError(Exception):
    pass


def script_of(command: str) -> str:
    """Without the shell that Codex wraps it in, unless the model chose an odd one."""
    try:
        shell, switch, script = shlex.split(command)
    except ValueError:
        return command
    return script if _SHELL.fullmatch(shell) and switch in ("-c", "-lc") else command


def files_read_by(script: str) -> list[str] | None:
    """None if it may do more than read them. Codex's own guess is not made for safety."""
    if not _INERT.fullmatch(script):
        return None
    stages = [shlex.split(stage) for stage in _STAGE.findall(script) if stage.strip()]
    try:
        return [file for stage in stages for file in _files(*stage)] or ["."]
    except _NotPlainError:
        return None


def _files(program: str, *arguments: str) -> Iterator[str]:
    if program not in _READERS:
        raise _NotPlainError
    switches, options = _READERS[program]
    plain, words = [], iter(arguments)
    for word in words:
        if word in options:
            next(words, None)
        elif not word.startswith("-"):
            plain.append(word)
        elif not re.fullmatch(switches, word):
            raise _NotPlainError
    if program == "sed" and not (plain and _LINES.fullmatch(plain[0])):
        raise _NotPlainError
    has_pattern = program == "sed" or (program == "rg" and "--files" not in arguments)
    yield from plain[has_pattern:] or ["."]
