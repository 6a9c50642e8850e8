"""Points Claude Code at a server of the user's own, such as Ollama, llama.cpp or vLLM."""

import hashlib
import json
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.protocol.resources import ModelChoice

_OTHER_PROVIDERS = ("BEDROCK", "VERTEX", "FOUNDRY", "MANTLE", "GATEWAY")
_ANTHROPIC_CLOUDS = ("ANTHROPIC_AWS", "ANTHROPIC_GOOGLE_CLOUD")


@dataclass(frozen=True)
class ModelServer:
    """A server that speaks the Anthropic Messages API. The first of `models` is the default."""

    url: str
    models: tuple[str, ...]
    small_model: str
    context_window: int

    def variables(self) -> dict[str, str]:
        """These send every request to the server, with its own key and no other."""
        default = self.models[0]
        return {
            # Claude Code adds /v1 itself, and most servers' manuals give the address with it.
            "ANTHROPIC_BASE_URL": self.url.rstrip("/").removesuffix("/v1"),
            "ANTHROPIC_MODEL": default,
            # Sub-agents and skills ask for a model by these names.
            **{f"ANTHROPIC_DEFAULT_{name}_MODEL": default for name in ("FABLE", "OPUS", "SONNET")},
            "ANTHROPIC_DEFAULT_HAIKU_MODEL": self.small_model or default,
            "CLAUDE_CODE_MAX_CONTEXT_TOKENS": str(self.context_window),
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            # Without some token, Claude Code would send the server the user's Claude sign-in.
            "ANTHROPIC_AUTH_TOKEN": os.environ.get("PADDOCK_MODEL_SERVER_KEY") or "none",
            "ANTHROPIC_API_KEY": "",
            "ANTHROPIC_CUSTOM_HEADERS": "",
            "CLAUDE_CODE_OAUTH_TOKEN": "",
            **{f"CLAUDE_CODE_USE_{name}": "" for name in (*_OTHER_PROVIDERS, *_ANTHROPIC_CLOUDS)},
        }

    def write_settings(self, settings: dict[str, object], folder: Path) -> Path:
        """Write a file for `--settings`, the only place that overrules the user's own settings.

        It is a file because it holds the key, and any user of the machine can read a command line.
        """
        name = hashlib.sha256(repr((self, settings)).encode()).hexdigest()[:16]
        file = folder / f"model-server-{name}.json"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, part = tempfile.mkstemp(dir=folder, suffix=".part")
        with os.fdopen(descriptor, "w", encoding="utf-8") as stream:
            json.dump({**settings, "env": self.variables(), "apiKeyHelper": ""}, stream)
        return Path(part).replace(file)

    def model_choices(self) -> list[ModelChoice]:
        default = ModelChoice(id="default", name="Default", tier=None, description=self.models[0])
        named = (ModelChoice(id=name, name=name, tier=None, description="") for name in self.models)
        return [default, *named]
