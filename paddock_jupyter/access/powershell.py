"""Recognises the PowerShell commands with which Codex reads files on Windows.

Such a command is rewritten as a POSIX command that reaches the same files, so that one set of
rules judges both. The rewritten command is only inspected, and never run.
"""

import re
import shlex

from paddock_jupyter.access.arguments import understand
from paddock_jupyter.access.shell import NotUnderstoodError, SimpleCommand, Word

# The model can choose its shell, so a program of this name in any other folder may be anything.
_SYSTEM_POWERSHELL = re.compile(
    r"[a-z]:\\(windows\\system32\\windowspowershell\\v1\.0\\powershell"
    r"|program files\\powershell\\\d+\\pwsh)\.exe",
    re.IGNORECASE,
)
_WRAPPER_FLAGS = (["-Command"], ["-NoProfile", "-Command"])
_LONGEST_COMMAND = 10_000
# PowerShell takes curly quotes as quotes, and version 5 splits an argument with a `"` in it.
_QUOTES = "'\"\u2018-\u201e"
_WORD = rf"""'[^{_QUOTES}\n]+'|"[^{_QUOTES}$`\n]+"|-[\w-]+|[\w.][\w./\\:-]*"""
_SIMPLE_COMMAND = rf" *[A-Za-z-]+(?: +(?:{_WORD}))* *"
_SCRIPT = re.compile(rf"{_SIMPLE_COMMAND}(?:[|;]{_SIMPLE_COMMAND})*")
_TOKEN = re.compile(rf"{_WORD}|[|;]")
# This leaves out what would name another file than it seems to: wildcards, `~`, network paths,
# drives such as `Env:`, streams such as `.env::$DATA`, and a dot or space at the end of a name.
_NAME = r"(?:\.\.?|[\w. ()-]*[\w)-])"
_PATH = re.compile(rf"(?![ -])(?:[A-Za-z]:[/\\])?{_NAME}(?:[/\\]{_NAME})*[/\\]?")

_SWITCHES = ("-raw", "-force", "-name", "-file", "-directory")
_PATH_OPTIONS = ("-path", "-literalpath")
_OTHER_OPTIONS = ("-totalcount", "-head", "-tail", "-first", "-last", "-skip", "-encoding")
_FILE_READERS = {
    **dict.fromkeys(("get-content", "gc", "cat", "type"), "cat"),
    **dict.fromkeys(("get-childitem", "gci", "ls", "dir"), "ls"),
    **dict.fromkeys(("get-location", "pwd"), "pwd"),
}


def as_posix_read(command: str) -> str | None:
    """Returns None unless the command is a PowerShell script that surely only reads."""
    try:
        return _rewrite(_unwrap(command))
    except (NotUnderstoodError, ValueError):
        return None


def _unwrap(command: str) -> str:
    """Codex quotes the wrapper's arguments in the POSIX way on every system."""
    if len(command) > _LONGEST_COMMAND:
        raise NotUnderstoodError
    program, *flags, script = shlex.split(command)
    if not _SYSTEM_POWERSHELL.fullmatch(program) or flags not in _WRAPPER_FLAGS:
        raise NotUnderstoodError
    return script


def _rewrite(script: str) -> str:
    if not _SCRIPT.fullmatch(script):
        raise NotUnderstoodError
    rewritten = ""
    words: list[str] = []
    operator = ""
    for token in [*_TOKEN.findall(script), ";"]:
        if token in ("|", ";"):
            rewritten += operator + shlex.join(_equivalent(words, is_piped=operator == "|"))
            words, operator = [], token
        else:
            words.append(token)
    return rewritten


def _equivalent(words: list[str], *, is_piped: bool) -> list[str]:
    name, arguments = words[0].lower(), words[1:]
    if name == "rg":
        return _ripgrep([_unquote(word) for word in arguments])
    paths = _paths_in(arguments)
    # What looks like a path here is the name of a property.
    if is_piped and name in ("select-object", "select"):
        return ["head"]
    # After a pipe, these would read whichever files the pipe names.
    if name in _FILE_READERS and not is_piped:
        return [_FILE_READERS[name], *paths]
    raise NotUnderstoodError


def _paths_in(arguments: list[str]) -> list[str]:
    paths = []
    words = iter(arguments)
    for word in words:
        if word.lower() in _OTHER_OPTIONS:
            if not next(words, "").isalnum():
                raise NotUnderstoodError
        elif word.lower() not in (*_SWITCHES, *_PATH_OPTIONS):
            paths.append(_check_path(_unquote(word)))
    # A second word without an option before it is a filter, and not a path.
    if len(paths) > 1:
        raise NotUnderstoodError
    return paths


def _ripgrep(arguments: list[str]) -> list[str]:
    # In PowerShell 5, a backslash at the end of an argument can join it to the next one.
    if any(" " in text and text.endswith("\\") for text in arguments):
        raise NotUnderstoodError
    words = ["rg", *arguments]
    for file, _ in understand(SimpleCommand([Word(text) for text in words])).files:
        _check_path(file.text)
    return words


def _check_path(text: str) -> str:
    if not _PATH.fullmatch(text):
        raise NotUnderstoodError
    return text


def _unquote(word: str) -> str:
    return word[1:-1] if word.startswith(("'", '"')) else word
