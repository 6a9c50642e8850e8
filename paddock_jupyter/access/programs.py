"""The programs whose arguments are understood, and what each argument is.

An option that is not listed here is not understood. List one only if it starts no other program,
contacts no host and uses no file that the command does not name.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Role(Enum):
    """What a program does with an argument."""

    TEXT = auto()
    NUMBER = auto()
    # It reads this file, or the names in this folder.
    READ = auto()
    # It reads this file, or every file below this folder.
    READ_TREE = auto()
    WRITE = auto()
    WRITE_TREE = auto()


@dataclass(frozen=True)
class Program:
    operands: Role
    # The options that take no value, separated by spaces.
    switches: str = ""
    options: Mapping[str, Role] = field(default_factory=dict)
    # Whether `-5` is an option, as it is for `head`.
    takes_count: bool = False


def _each(role: Role, names: str) -> dict[str, Role]:
    return dict.fromkeys(names.split(), role)


_HEAD = Program(Role.READ, "-q -v", _each(Role.NUMBER, "-n -c --lines --bytes"), takes_count=True)
_CONTEXT = _each(Role.NUMBER, "-A -B -C -m --after-context --before-context --context --max-count")
_MATCHING = (
    "-n -i -l -F -w -x -v -c -o -q -H -P --line-number --ignore-case --files-with-matches "
    "--fixed-strings --word-regexp --invert-match --count --only-matching"
)
_GIT_DIFF = "-p -s -w --patch --stat --shortstat --numstat --name-only --name-status --no-color"
_GIT_LOG = Program(
    Role.READ,
    f"{_GIT_DIFF} --oneline --graph --decorate --all --reverse --no-merges",
    _each(Role.NUMBER, "-n --max-count") | _each(Role.TEXT, "--author --since --until --grep"),
    takes_count=True,
)
# These options decide which files ripgrep searches.
RIPGREP_FILTERS = ("--hidden", "--no-ignore", "-g", "--glob", "--iglob", "-t", "--type", "-T")

PROGRAMS = {
    "cat": Program(Role.READ, "-n -b -s -v -e -t -A"),
    "nl": Program(Role.READ, "-ba"),
    "head": _HEAD,
    "tail": _HEAD,
    "wc": Program(Role.READ, "-l -c -w -m -L"),
    "ls": Program(Role.READ, "-1 -a -A -l -h -t -r -S -d -F -p"),
    "pwd": Program(Role.TEXT),
    "echo": Program(Role.TEXT, "-n"),
    "sleep": Program(Role.NUMBER),
    "sed": Program(Role.READ, "-n"),
    "cut": Program(Role.READ, "-s", _each(Role.TEXT, "-d") | _each(Role.NUMBER, "-f -c")),
    "sort": Program(
        Role.READ,
        "-n -r -u -f -g -h -s -V",
        _each(Role.TEXT, "-k -t") | _each(Role.WRITE, "-o --output"),
    ),
    # Its second operand is its output.
    "uniq": Program(Role.WRITE, "-c -d -u -i"),
    "du": Program(Role.READ, "-s -h -a -c -k", _each(Role.NUMBER, "-d --max-depth")),
    "diff": Program(Role.READ_TREE, "-u -r -q -w -b -i"),
    "find": Program(
        Role.READ,
        "-print -empty -not -or",
        _each(Role.TEXT, "-name -iname -path -type -size -mtime")
        | _each(Role.NUMBER, "-maxdepth -mindepth"),
    ),
    "grep": Program(
        Role.READ_TREE,
        f"{_MATCHING} -E -h -s -I -r -R --recursive",
        _CONTEXT | _each(Role.TEXT, "-e --regexp --include --exclude --exclude-dir"),
    ),
    "rg": Program(
        Role.READ_TREE,
        f"{_MATCHING} -S -s -N -U --smart-case --files --no-heading --hidden --no-ignore",
        _CONTEXT | _each(Role.TEXT, "-e --regexp -g --glob --iglob -t --type -T --color"),
    ),
    "touch": Program(Role.WRITE, "-c"),
    "mkdir": Program(Role.WRITE, "-p -v --parents"),
    "rmdir": Program(Role.WRITE),
    "rm": Program(Role.WRITE_TREE, "-f -v -r -R --force --verbose --recursive"),
    "cp": Program(Role.WRITE_TREE, "-f -n -p -v -r -R -a --recursive"),
    "mv": Program(Role.WRITE_TREE, "-f -n -v"),
    "pytest": Program(
        Role.READ,
        "-q -v -x -s -l --quiet --verbose --exitfirst --lf --last-failed --ff --failed-first --co "
        "--collect-only --no-header --no-summary --disable-warnings --showlocals --strict-markers",
        _each(Role.TEXT, "-k -m -r -n --tb --color --capture --deselect")
        | _each(Role.NUMBER, "--maxfail --durations --timeout")
        | _each(Role.READ, "--ignore")
        | _each(Role.WRITE, "--junit-xml --junitxml"),
    ),
    "ruff check": Program(
        Role.WRITE, "-q --fix --diff --statistics", _each(Role.TEXT, "--select --ignore")
    ),
    "ruff format": Program(Role.WRITE, "-q --check --diff"),
    "mypy": Program(Role.READ, "--strict --ignore-missing-imports"),
    "git status": Program(Role.READ, "-s -b -uall -uno --short --branch --porcelain"),
    "git diff": Program(Role.READ, f"{_GIT_DIFF} --cached --staged --check"),
    "git log": _GIT_LOG,
    "git show": _GIT_LOG,
    "git add": Program(Role.READ, "-A -u --all --update"),
    "git commit": Program(Role.READ, "-a -q --all", _each(Role.TEXT, "-m --message")),
    "gh pr create": Program(Role.TEXT, "--draft --fill", _each(Role.TEXT, "--title --body --base")),
}

# An engine that has no tool for reading files may run these unasked.
READERS = ("cat", "nl", "head", "tail", "wc", "ls", "pwd", "sed", "rg")
# These run the command that follows them, in the project's environment.
RUNNERS = {
    "uv run": Program(Role.TEXT, "-q --frozen --locked --no-sync --offline"),
    "conda run": Program(Role.TEXT, "--no-capture-output", _each(Role.TEXT, "-n --name")),
    "poetry run": Program(Role.TEXT),
    "pixi run": Program(Role.TEXT),
}
PYTHON_MODULES = ("pytest", "ruff", "mypy")
# The first argument of each of these says what it does.
WITH_SUBCOMMANDS = (
    *("git", "gh", "pip", "uv", "conda", "mamba", "poetry", "pixi"),
    *("npm", "jupyter", "docker", "ruff"),
)
SHELLS = ("bash", "sh", "zsh", "dash", "fish", "ksh")
# Even an operand that names a file in the folder may be a program or a host to these.
LAUNCHERS = (
    *SHELLS,
    *("exec", "command", "source", ".", "env", "sudo", "xargs", "nohup", "setsid", "nice"),
    *("timeout", "time", "watch", "npx", "uvx", "ssh", "curl", "wget"),
)
