"""The folder that Codex takes for its own, in Paddock's data. Everything here blocks.

In the user's, Codex could write to their configuration, and its allow-rules would run a command
unasked and outside the sandbox, even in Plan.
"""

import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

_SHARED = ("auth.json", "AGENTS.md", "skills")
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
    _replace(home / "config.toml", users / "config.toml")
    rules = (file.read_text(encoding="utf-8") for file in sorted(users.glob("rules/*.rules")))
    asking = (re.sub(r"\bprefix_rule\b", "asking_rule", text) for text in rules)
    (home / "rules/users.rules").write_text("\n".join([_ASKING_RULE, *asking]), encoding="utf-8")


def has_rules(folder: Path) -> bool:
    """A trusted folder's own rules could allow too."""
    places = (place for place in (folder, *folder.parents) if place != Path.home().resolve())
    return any((place / ".codex/rules").exists() for place in places)


def _replace(copy: Path, original: Path) -> None:
    if original.exists():
        shutil.copyfile(original, copy)
    else:
        copy.unlink(missing_ok=True)
