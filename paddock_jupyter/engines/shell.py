"""Commands for the user to run in Jupyter's terminal."""

import shlex
import sys
from pathlib import Path

# On Windows, Jupyter's terminal runs PowerShell.
_IS_POWERSHELL = sys.platform == "win32"


def command_line(*words: str | Path, folder: Path | None = None, **variables: str | Path) -> str:
    if _IS_POWERSHELL:
        settings = [
            f"$env:{name} = {_quote_for_powershell(value)}" for name, value in variables.items()
        ]
        change = [f"cd {_quote_for_powershell(folder)}"] if folder else []
        return "; ".join([*change, *settings, "& " + " ".join(map(_quote_for_powershell, words))])
    settings = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items()]
    command = " ".join([*settings, shlex.join(map(str, words))])
    return f"cd {shlex.quote(str(folder))} && {command}" if folder else command


def _quote_for_powershell(word: str | Path) -> str:
    return "'" + str(word).replace("'", "''") + "'"
