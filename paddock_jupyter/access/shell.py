"""Parses the small part of the shell's language whose meaning is known before it runs.

That part is words, quotes, wildcards, `~/`, pipes, lists of commands and redirections to files.
Anything else, such as a variable, a substitution or a subshell, is not understood.
"""

import re
from dataclasses import dataclass, field
from pathlib import Path


class NotUnderstoodError(Exception):
    """It is not known what the command would do, so no rule may allow it."""


@dataclass(frozen=True)
class Word:
    """`text` has no quotes left. If the shell expands the word, `pattern` is not empty.

    In `pattern`, every wildcard is written as `*`. So it matches all that the shell could match,
    whatever the shell's locale and options are, and sometimes more.
    """

    text: str
    pattern: str = ""


@dataclass
class SimpleCommand:
    words: list[Word] = field(default_factory=list)
    # The files that its input or output is redirected to.
    redirections: list[Word] = field(default_factory=list)
    # The operator between the previous command and this one.
    operator: str = ""


_PIECE = re.compile(
    r"""
      '(?P<single>[^']*)'
    | "(?P<double>(?:[^"$`\\]|\\[^"$`\\\n]|\$(?="))*)"
    | \\(?P<escaped>[^\n])
    | (?P<wildcard>\*(?!\*)|\?|\[[\w.-]+\])
    | (?P<plain>[\w./:=@%+,-]|(?<=\w)~)
    """,
    re.VERBOSE,
)
_SPACE = re.compile(r"[ \t]+")
_END_OF_WORD = re.compile(r"[ \t\n|&;<>]|\Z")
_OPERATOR = re.compile(r"&&|\|\||[|;\n]")
_HARMLESS_REDIRECTION = re.compile(r"(?:[12]?>&[12]|[12]?> ?/dev/null)(?=[ \t|;&\n]|\Z)")
_REDIRECTION = re.compile(r"(?:[12]?>>?|<)[ \t]*")
_LONGEST_SCRIPT = 100_000


def parse(script: str) -> list[SimpleCommand]:
    """Raises NotUnderstoodError for a script that uses any other part of the language."""
    if "\0" in script or len(script) > _LONGEST_SCRIPT:
        raise NotUnderstoodError
    script = script.strip(" \t\n")
    commands = [SimpleCommand()]
    position = 0
    while position < len(script):
        if skipped := _SPACE.match(script, position) or _HARMLESS_REDIRECTION.match(
            script, position
        ):
            position = skipped.end()
        elif operator := _OPERATOR.match(script, position):
            commands.append(SimpleCommand(operator=operator.group()))
            position = operator.end()
        elif redirection := _REDIRECTION.match(script, position):
            word, position = _read_word(script, redirection.end())
            commands[-1].redirections.append(word)
        else:
            word, position = _read_word(script, position)
            commands[-1].words.append(word)
    if not all(command.words for command in commands):
        raise NotUnderstoodError
    return commands


def _read_word(script: str, start: int) -> tuple[Word, int]:
    """Returns the word and the position after it."""
    # zsh replaces `=name` with the path of that program.
    if script.startswith("=", start):
        raise NotUnderstoodError
    text = ""
    position = start
    if script.startswith("~/", start):
        text = str(Path.home())
        position += 1
    pattern = text
    has_wildcard = False
    while piece := _PIECE.match(script, position):
        assert piece.lastgroup
        content = piece.group(piece.lastgroup)
        text += content
        if piece.lastgroup == "wildcard":
            has_wildcard = True
            pattern += "*"
        else:
            pattern += content
        position = piece.end()
    if position == start or not _END_OF_WORD.match(script, position):
        raise NotUnderstoodError
    # In `3>file`, the number belongs to the redirection and is no argument.
    if text.isdigit() and script.startswith(("<", ">"), position):
        raise NotUnderstoodError
    return Word(text, pattern if has_wildcard else ""), position
