"""Where Claude Code keeps its temporary files, which include the skills that come with it."""

import os
import sys
import tempfile
from pathlib import Path


def temporary_folder() -> Path:
    """On macOS, Claude Code ignores TMPDIR."""
    default = "/tmp" if sys.platform == "darwin" else tempfile.gettempdir()
    name = f"claude-{os.getuid()}" if hasattr(os, "getuid") else "claude"
    return Path(os.environ.get("CLAUDE_CODE_TMPDIR") or default).resolve() / name


def is_bundled_skill_file(path: str) -> bool:
    """A link out of the skills' folder is not one."""
    try:
        return Path(path).resolve().is_relative_to(temporary_folder() / "bundled-skills")
    except (OSError, RuntimeError, ValueError):
        return False
