"""How Codex runs a shell command."""

import re
import shlex
from functools import cache
from importlib.util import find_spec
from pathlib import Path

_SHELL = re.compile(r"(/usr(/local)?|/opt/homebrew)?/bin/(ba|z|da)?sh")


def unwrap_shell(command: str) -> str:
    """Remove the `bash -c` that Codex wraps a script in. An unusual shell is left visible."""
    try:
        shell, switch, script = shlex.split(command)
    except ValueError:
        return command
    return script if _SHELL.fullmatch(shell) and switch in ("-c", "-lc") else command


@cache
def bundled_ripgrep() -> Path | None:
    """The `rg` that Codex puts on its commands' PATH, if Codex was installed as a package."""
    package = find_spec("codex_cli_bin")
    if package is None or package.origin is None:
        return None
    return Path(package.origin).parent / "codex-path" / "rg"
