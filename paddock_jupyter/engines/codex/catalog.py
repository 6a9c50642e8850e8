"""Makes a copy of Codex's model catalogue in which no model has tools of its own.

The catalogue gives most models a tool that runs JavaScript, with a description of 9 KB. No
setting of a thread removes it, and a process reads its catalogue only when it starts.
"""

import json
import subprocess
from pathlib import Path
from uuid import uuid4

from paddock_jupyter.engines.codex.base_models import Json

_NO_TOOLS: Json = {
    "tool_mode": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
}
_LISTING_SECONDS = 30


def write_without_tools(program: Path, env: dict[str, str], home: Path) -> Path:
    """This blocks. It raises OSError, ValueError or SubprocessError."""
    listing = subprocess.run(
        [program, "debug", "models"],
        env=env,
        cwd=home,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        check=True,
        timeout=_LISTING_SECONDS,
    )
    models = [model | _NO_TOOLS for model in json.loads(listing.stdout).get("models", [])]
    # Another process may be reading the file.
    draft = home / f"{uuid4()}.json"
    draft.write_text(json.dumps({"models": models}), encoding="utf-8")
    return draft.replace(home / "models-without-tools.json")
