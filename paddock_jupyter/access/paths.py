"""Which files a path may mean, and which file names are protected."""

import fnmatch
import os
import re
from collections.abc import Iterable
from pathlib import Path

# These are patterns for any one part of a path, in lower case.
CREDENTIALS = (
    *(".env", ".env.*", ".netrc", ".pgpass", ".pypirc", ".npmrc", ".git-credentials"),
    *(".credentials.json", ".claude.json", ".ssh", ".aws", ".azure", ".gnupg", ".kube"),
    *("id_rsa", "id_ecdsa", "id_ed25519", "*.pem", "*.key"),
)
_RUNS_LATER = (
    *(".git", ".gitconfig", ".claude", ".claude.json", ".codex", ".mcp.json", ".envrc"),
    *(".bashrc", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases", ".profile"),
    *(".zshrc", ".zshenv", ".zprofile", ".zlogin", ".cshrc", "config.fish", ".rprofile"),
    *(".jupyter", ".ipython", "jupyter_*config.*", "jupyter_*config.d", "kernel.json"),
    *("sitecustomize.py", "usercustomize.py"),
)
_TEMPLATES = (".env.example", ".env.sample", ".env.template")
_CREDENTIAL_NAME = re.compile("|".join(map(fnmatch.translate, CREDENTIALS)))
_RUNS_LATER_NAME = re.compile("|".join(map(fnmatch.translate, _RUNS_LATER)))


def is_credential(name: str) -> bool:
    name = name.lower()
    return name not in _TEMPLATES and bool(_CREDENTIAL_NAME.match(name))


def runs_later(name: str) -> bool:
    return bool(_RUNS_LATER_NAME.match(name.lower()))


def possible_paths(targets: Iterable[str | Path], folder: Path) -> tuple[Path, ...]:
    """Every file that the targets may mean, with links and `..` resolved. Blocks.

    Programs differ in whether they resolve `..` before or after links, so both results count.
    """
    paths = []
    for target in targets:
        normalised = Path(os.path.normpath(target))
        paths += [Path(os.path.realpath(normalised)), Path(os.path.realpath(target))]
        # A protected name stays protected when it is a link to an ordinary file. A link such as
        # /proc/self/cwd leads somewhere else for each process that follows it.
        if normalised.is_relative_to(folder) or normalised.parts[1:2] in (("proc",), ("dev",)):
            paths.append(normalised)
    return tuple(paths)
