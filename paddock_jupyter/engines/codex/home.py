"""The folder that Codex takes for its own, in Paddock's data. Everything here blocks.

In the user's, Codex could write to their configuration, and its allow-rules would run a command
unasked and outside the sandbox, even in Plan.
"""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

_SHARED = ("auth.json", "AGENTS.md", "skills")
_RELATIVE_FILE = re.compile(r"""(?m)^[\w. ]*_(file|json) *= *["'](?![/~\\"']|\w:)""")
_ASKING_RULE = """\
def asking_rule(decision = "allow", **rest):
    prefix_rule(decision = "prompt" if decision == "allow" else decision, **rest)
"""


def prepare(home: Path) -> None:
    """It gets the user's sign-in, a copy of their settings, and their rules, made to ask."""
    users = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    (home / "rules").mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in _SHARED:
        if (users / name).exists():
            with suppress(FileExistsError):
                (home / name).symlink_to(users / name)
    _copy_settings(users / "config.toml", home / "config.toml")
    rules = (file.read_text(encoding="utf-8") for file in sorted(users.glob("rules/*.rules")))
    asking = (re.sub(r"\bprefix_rule\b", "asking_rule", text) for text in rules)
    (home / "rules/users.rules").write_text("\n".join([_ASKING_RULE, *asking]), encoding="utf-8")


def has_rules(folder: Path) -> bool:
    """A trusted folder's own rules could allow too."""
    places = (place for place in (folder, *folder.parents) if place != Path.home().resolve())
    return any((place / ".codex/rules").exists() for place in places)


def own_servers(folder: Path) -> dict[str, Any]:
    """The MCP servers that Codex would add if it trusted the folder. It looks up to git's top."""
    servers: dict[str, Any] = {}
    places = [folder, *folder.parents]
    top = next((index for index, place in enumerate(places) if (place / ".git").exists()), 0)
    for file in (place / ".codex/config.toml" for place in places[: top + 1]):
        with suppress(OSError, ValueError):
            servers |= tomllib.loads(file.read_text(encoding="utf-8-sig")).get("mcp_servers", {})
    return servers


def _copy_settings(original: Path, copy: Path) -> None:
    """A file that they name by a relative path lies beside the original."""
    text = original.read_text(encoding="utf-8-sig") if original.exists() else ""
    beside = f"{original.parent.as_posix()}/"
    copy.write_text(_RELATIVE_FILE.sub(lambda found: found[0] + beside, text), encoding="utf-8")
