"""Prepares a private CODEX_HOME in Paddock's data folder. Everything here blocks.

The user's own CODEX_HOME is not used. Codex could write to the configuration there, and the
user's allow-rules would run commands without approval and outside the sandbox, even in Plan.
"""

import os
import re
import shutil
import sys
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Any

_LINKED_FILES = ("auth.json", "AGENTS.md", "skills")
_RELATIVE_FILE = re.compile(r"""(?m)^[\w. ]*_(file|json) *= *["'](?![/~\\"']|\w:)""")
_ASKING_RULE = """\
def asking_rule(decision = "allow", **rest):
    prefix_rule(decision = "prompt" if decision == "allow" else decision, **rest)
"""


def prepare(home: Path) -> None:
    """Link the user's sign-in, and copy their settings and rules. Allow-rules become ask-rules."""
    user_home = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    (home / "rules").mkdir(mode=0o700, parents=True, exist_ok=True)
    for name in _LINKED_FILES:
        if (user_home / name).exists():
            _link(user_home / name, home / name)
    _copy_settings(user_home / "config.toml", home / "config.toml")
    rules = (file.read_text(encoding="utf-8") for file in sorted(user_home.glob("rules/*.rules")))
    asking = (re.sub(r"\bprefix_rule\b", "asking_rule", text) for text in rules)
    (home / "rules/users.rules").write_text("\n".join([_ASKING_RULE, *asking]), encoding="utf-8")


def _link(original: Path, link: Path) -> None:
    """Windows lets only some accounts make symbolic links, so it gets the next best thing.

    The sign-in needs a hard link. With a copy, whichever of the two renewed its token first would
    sign the other out.
    """
    if link.is_symlink():
        return
    try:
        link.symlink_to(original, target_is_directory=original.is_dir())
    except FileExistsError:
        if sys.platform == "win32" and link.name != "auth.json":
            _copy(original, link)
    except OSError:
        if link.name == "auth.json":
            with suppress(OSError):  # On another drive. The user then signs in from the panel.
                link.hardlink_to(original)
        else:
            _copy(original, link)


def _copy(original: Path, copy: Path) -> None:
    if original.is_dir():
        shutil.copytree(original, copy, dirs_exist_ok=True)
    else:
        shutil.copyfile(original, copy)


def has_rules(folder: Path) -> bool:
    """Whether the folder has Codex rules, which could skip approvals if Codex trusted it."""
    places = (place for place in (folder, *folder.parents) if place != Path.home().resolve())
    return any((place / ".codex/rules").exists() for place in places)


def project_mcp_servers(folder: Path) -> dict[str, Any]:
    """The MCP servers that Codex would add if it trusted the folder."""
    servers: dict[str, Any] = {}
    for project_folder in _folders_up_to_git_root(folder):
        file = project_folder / ".codex/config.toml"
        with suppress(OSError, ValueError):
            servers |= tomllib.loads(file.read_text(encoding="utf-8-sig")).get("mcp_servers", {})
    return servers


def _folders_up_to_git_root(folder: Path) -> list[Path]:
    """Where Codex looks for a project's settings. Outside a repository, that is only `folder`."""
    folders = [folder, *folder.parents]
    for index, candidate in enumerate(folders):
        if (candidate / ".git").exists():
            return folders[: index + 1]
    return [folder]


def _copy_settings(original: Path, copy: Path) -> None:
    """Relative file paths are made absolute, so that the copy still points at the user's files."""
    text = original.read_text(encoding="utf-8-sig") if original.exists() else ""
    prefix = f"{original.parent.as_posix()}/"
    copy.write_text(_RELATIVE_FILE.sub(lambda found: found[0] + prefix, text), encoding="utf-8")
