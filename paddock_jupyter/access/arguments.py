"""Works out what one program would do with each of its arguments. It looks at no files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from paddock_jupyter.access import programs
from paddock_jupyter.access.programs import Program, Role
from paddock_jupyter.access.shell import NotUnderstoodError, SimpleCommand, Word

_INTERPRETER = re.compile(r"python[\d.]*|Rscript|node|julia")
_NUMBER = re.compile(r"[+-]?\d[\d.,-]*")
_SED_PRINT_LINES = re.compile(r"\d+(,(\d+|\$))?p")
_SCRIPT_OPTION = re.compile(r"-[a-zA-Z]|--[\w-]+")
_PLAIN_VALUE = re.compile(r"[\w./][\w./=+ -]*")
_HERE = Word(".")


@dataclass
class Invocation:
    """`name` is the part of the command that a grant fixes, such as "uv run pytest".

    `program` is the entry of `PROGRAMS` that finally runs, or "" for any other program.
    """

    name: str
    program: str = ""
    options: list[tuple[str, str]] = field(default_factory=list)
    files: list[tuple[Word, Role]] = field(default_factory=list)
    # The name of the interpreter or runner at the start of the command, if there is one.
    runner: str = ""
    runs_script: bool = False
    # Nothing is known about the program, so an operand is understood only if it is a real file.
    is_unknown: bool = False

    def has(self, *names: str) -> bool:
        return any(name in names for name, _ in self.options)


def understand(command: SimpleCommand) -> Invocation:
    """Raises NotUnderstoodError unless the role of every argument is known."""
    return _invocation(command.words, is_piped=command.operator == "|")


def _invocation(words: list[Word], *, is_piped: bool) -> Invocation:
    if not words or words[0].pattern or not re.fullmatch(r"[\w./+-]+", words[0].text):
        raise NotUnderstoodError
    texts = [word.text for word in words]
    program = PurePosixPath(texts[0]).name
    if _INTERPRETER.fullmatch(program):
        return _interpreted(words)
    for length in range(1, min(len(words), 3) + 1):
        name = " ".join(texts[:length])
        known_name = " ".join([program, *texts[1:length]])
        if len(known_name.split()) != length:
            break
        if known_name in programs.RUNNERS:
            return _through_runner(name, programs.RUNNERS[known_name], words[length:])
        if known_name in programs.PROGRAMS:
            return _known(Invocation(name, known_name), words[length:], is_piped=is_piped)
    return _unknown(program, words)


def _through_runner(runner: str, program: Program, arguments: list[Word]) -> Invocation:
    words = iter(arguments)
    name = [runner]
    for word in words:
        if not word.text.startswith("-"):
            # The runner decides which file a path means, and may take an unknown word as a task.
            if "/" in word.text:
                raise NotUnderstoodError
            inner = _invocation([word, *words], is_piped=False)
            if inner.is_unknown:
                raise NotUnderstoodError
            inner.name = " ".join([*name, inner.name])
            inner.runner = runner
            return inner
        for option, value in _read_option(word, words, program):
            if value:
                name += [option, value]
    raise NotUnderstoodError


def _interpreted(words: list[Word]) -> Invocation:
    interpreter, *arguments = words
    match [word.text for word in arguments]:
        case ["-m", module, *_] if module in programs.PYTHON_MODULES:
            inner = _invocation(arguments[1:], is_piped=False)
            inner.name = f"{interpreter.text} -m {inner.name}"
            inner.runner = interpreter.text
            return inner
        case [script, *_] if _PLAIN_VALUE.fullmatch(script):
            files = [(arguments[0], Role.READ), *_script_files(arguments[1:])]
            name = f"{interpreter.text} SCRIPT"
            return Invocation(name, files=files, runner=interpreter.text, runs_script=True)
        case _:
            raise NotUnderstoodError


def _script_files(arguments: list[Word]) -> Iterator[tuple[Word, Role]]:
    """A script may take any value as a path, and do anything to it."""
    for word in arguments:
        option, _, attached = word.text.partition("=")
        is_option = bool(_SCRIPT_OPTION.fullmatch(option))
        if is_option and not attached:
            continue
        value = attached if is_option else word.text
        if "," in value:
            # It may be a path with a comma in it, or a list such as `a.csv,b.csv`.
            yield from _script_files([Word(item or "-") for item in value.split(",")])
            yield Word(value), Role.WRITE_TREE
            continue
        if not _PLAIN_VALUE.fullmatch(value):
            raise NotUnderstoodError
        yield Word(value), Role.WRITE_TREE
        if "=" in value:
            # It may be a path with `=` in it, or a setting such as `output=results`.
            yield from _script_files([Word(value.partition("=")[2] or "=")])


def _unknown(program: str, words: list[Word]) -> Invocation:
    length = 2 if program in programs.WITH_SUBCOMMANDS else 1
    if program in programs.LAUNCHERS or not program or len(words) < length:
        raise NotUnderstoodError
    if not all(_PLAIN_VALUE.fullmatch(word.text) for word in words[1:]):
        raise NotUnderstoodError
    name = " ".join(word.text for word in words[:length])
    files = [(word, Role.WRITE_TREE) for word in words[length:]]
    return Invocation(name, files=files, is_unknown=True)


def _known(invocation: Invocation, arguments: list[Word], *, is_piped: bool) -> Invocation:
    program = programs.PROGRAMS[invocation.program]
    operands: list[Word] = []
    words = iter(arguments)
    for word in words:
        # To find, `--` does not end the tests and actions.
        if word.text == "--" and invocation.program != "find":
            operands += words
        elif word.text.startswith("-"):
            invocation.options += _read_option(word, words, program)
        else:
            operands.append(word)
    for option, value in invocation.options:
        if program.options.get(option) in (Role.READ, Role.WRITE):
            invocation.files.append((Word(value), program.options[option]))
    is_python_tool = invocation.program.split()[0] in programs.PYTHON_MODULES
    # These read more arguments from a file that is named as `@file`, and may expand `$NAME`.
    if is_python_tool and any(word.text.startswith("@") or "$" in word.text for word in arguments):
        raise NotUnderstoodError
    if invocation.program == "rm" and invocation.has("-r", "-R", "--recursive"):
        invocation.name += " -r"
    role = Role.READ if invocation.has("--files") else program.operands
    for word in _file_operands(invocation, operands, is_piped=is_piped):
        if role in (Role.TEXT, Role.NUMBER):
            _check_value(word, role)
        else:
            invocation.files.append((word, role))
    return invocation


def _file_operands(invocation: Invocation, operands: list[Word], *, is_piped: bool) -> list[Word]:
    """Leave out a search's pattern or sed's script, and add the folder if it is the default."""
    match invocation.program:
        case "sed":
            if not operands or not _SED_PRINT_LINES.fullmatch(operands[0].text):
                raise NotUnderstoodError
            return operands[1:]
        case "rg" | "grep":
            if operands and not invocation.has("-e", "--regexp", "--files"):
                _check_value(operands[0], Role.TEXT)
                operands = operands[1:]
            reads_pipe = invocation.program == "rg" and is_piped
            is_recursive = invocation.program == "rg" and not reads_pipe
            if is_recursive or invocation.has("-r", "-R", "--recursive", "--files"):
                return operands or [_HERE]
            return operands
        case "ls" | "du" | "find":
            return operands or [_HERE]
        case "pytest" | "mypy" | "ruff check" | "ruff format":
            if any(word.text.startswith(("~", "-")) for word in operands):
                raise NotUnderstoodError
            tests = [word.text.partition("::")[0] for word in operands if "::" in word.text]
            return [*operands, *map(Word, tests)]
        case name if name.startswith("git "):
            # Git gives these characters meanings of its own, as in `HEAD:.env` or `'*.pem'`.
            if any(re.search(r"[:*?\[\\]", word.text) for word in operands):
                raise NotUnderstoodError
            return operands
        case _:
            return operands


def _read_option(word: Word, rest: Iterator[Word], program: Program) -> list[tuple[str, str]]:
    """Read `--name`, `--name=value`, or a group such as `-qn5`, and any value that follows."""
    # A lone `-` is a file to some programs, a pattern to others and standard input to the rest.
    if word.pattern or word.text == "-":
        raise NotUnderstoodError
    text = word.text
    switches = program.switches.split()
    if text in switches or (program.takes_count and re.fullmatch(r"-\d+", text)):
        return [(text, "")]
    if text in program.options:
        return [(text, _check_value(next(rest, None), program.options[text]))]
    name, _, value = text.partition("=")
    if name.startswith("--") and name in program.options:
        return [(name, _check_value(Word(value), program.options[name]))]
    found: list[tuple[str, str]] = []
    for end, letter in enumerate(text[1:], start=2):
        name = f"-{letter}"
        if name in program.options:
            attached = text[end:]
            following = Word(attached) if attached else next(rest, None)
            return [*found, (name, _check_value(following, program.options[name]))]
        if name not in switches:
            raise NotUnderstoodError
        found.append((name, ""))
    return found


def _check_value(word: Word | None, role: Role) -> str:
    """A wildcard could turn one value into several arguments, so it is not understood."""
    if word is None or word.pattern:
        raise NotUnderstoodError
    if role is Role.NUMBER and not _NUMBER.fullmatch(word.text):
        raise NotUnderstoodError
    # Some programs expand variables or `~` in a path themselves.
    if role in (Role.READ, Role.WRITE) and not _PLAIN_VALUE.fullmatch(word.text):
        raise NotUnderstoodError
    return word.text
