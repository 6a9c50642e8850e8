"""What Codex reports of its sign-in, its models and its sandbox."""

import sys
from dataclasses import dataclass
from typing import Literal

from paddock_jupyter.engines.codex import failures
from paddock_jupyter.engines.codex.app_server import AppServer, Json, RefusedError
from paddock_jupyter.engines.seam import EngineError
from paddock_jupyter.protocol.base import Billing
from paddock_jupyter.protocol.resources import ModelChoice

_BILLING: dict[str, Billing] = {"chatgpt": "subscription", "apiKey": "api_key"}
# Codex says which model is which only in its description.
_TIERS: dict[str, Literal["Powerful", "Balanced", "Quick"]] = {
    "frontier": "Powerful",
    "fast": "Quick",
    "workhorse": "Balanced",
    "balanced": "Balanced",
}


@dataclass(frozen=True)
class Account:
    """`window` is one that the user's settings name."""

    billing: Billing
    models: list[Json]
    default: str
    window: int | None
    has_sandbox: bool

    @property
    def cheapest(self) -> str:
        """Another provider need not have OpenAI's models."""
        quick = (model["id"] for model in self.models if _tier(model) == "Quick")
        is_listed = any(model["id"] == self.default for model in self.models)
        return next(quick, self.default) if is_listed else self.default

    def model(self, name: str | None) -> Json:
        name = self.default if name in (None, "default") else name
        return next((model for model in self.models if model["id"] == name), {"id": name})

    def choices(self) -> list[ModelChoice]:
        default = ModelChoice(id="default", name="Default", tier=None, description=self.default)
        return [default] + [
            ModelChoice(
                id=m["id"], name=m["displayName"], tier=_tier(m), description=m["description"]
            )
            for m in self.models
        ]


async def read(server: AppServer, *, wants_sandbox: bool) -> Account:
    """Raises EngineError unless Codex is ready for a message."""
    configured = (await server.call("config/read"))["config"]
    found = await server.call("account/read")
    if found["account"] is None and found["requiresOpenaiAuth"]:
        raise EngineError(failures.signed_out())
    if wants_sandbox:
        await _check_sandbox(server)
    models = (await server.call("model/list"))["data"]
    default = configured.get("model") or next(m["id"] for m in models if m["isDefault"])
    billing = _BILLING.get((found["account"] or {}).get("type", ""), "cloud")
    return Account(billing, models, default, configured.get("model_context_window"), wants_sandbox)


async def _check_sandbox(server: AppServer) -> None:
    """Otherwise Codex would run the commands of Plan without it, and say nothing."""
    nothing = ["cmd", "/c", "exit"] if sys.platform == "win32" else ["true"]
    try:
        ran = await server.call("command/exec", command=nothing, sandboxPolicy={"type": "readOnly"})
    except RefusedError as error:
        raise EngineError(failures.no_sandbox(error.failure.message)) from None
    if ran["exitCode"]:
        raise EngineError(failures.no_sandbox(ran["stderr"].strip()))


def _tier(model: Json) -> Literal["Powerful", "Balanced", "Quick"] | None:
    return next(
        (tier for word, tier in _TIERS.items() if word in model["description"].lower()), None
    )
