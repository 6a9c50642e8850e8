"""Commands for the user to run in Jupyter's terminal."""

import shlex
import sys
from pathlib import Path

# Which is what Jupyter's terminal runs on Windows.
_IS_POWERSHELL = sys.platform == "win32"


def line(*words: str | Path, folder: Path | None = None, **variables: str | Path) -> str:
    if _IS_POWERSHELL:
        settings = [f"$env:{name} = {_literal(value)}" for name, value in variables.items()]
        change = [f"cd {_literal(folder)}"] if folder else []
        return "; ".join([*change, *settings, "& " + " ".join(map(_literal, words))])
    settings = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items()]
    command = " ".join([*settings, shlex.join(map(str, words))])
    return f"cd {shlex.quote(str(folder))} && {command}" if folder else command


def _literal(word: str | Path) -> str:
    return "'" + str(word).replace("'", "''") + "'"
