"""Reads the sign-in and the models from the information that Claude Code reports at start."""

from typing import Any, Literal

from paddock_jupyter.protocol.base import Billing
from paddock_jupyter.protocol.resources import ModelChoice

_TIERS: dict[str, Literal["Powerful", "Balanced", "Quick"]] = {
    "fable": "Powerful",
    "opus": "Powerful",
    "sonnet": "Balanced",
    "haiku": "Quick",
}
_GATEWAY_TOKENS = ("ANTHROPIC_AUTH_TOKEN", "apiKeyHelper")


def billing(info: dict[str, Any]) -> Billing | None:
    """How replies are paid for, or None without a sign-in."""
    account = info.get("account", {})
    token = account.get("tokenSource", "none")
    if account.get("apiProvider", "firstParty") != "firstParty":
        return "cloud"
    if account.get("subscriptionType"):
        return "subscription"
    if account.get("apiKeySource", "none") != "none" or token in _GATEWAY_TOKENS:
        return "api_key"
    return None if token == "none" else "subscription"


def models(info: dict[str, Any]) -> list[ModelChoice]:
    return [_choice(model) for model in info.get("models", [])]


def _choice(model: dict[str, Any]) -> ModelChoice:
    family = model.get("resolvedModel", model["value"])
    return ModelChoice(
        id=model["value"],
        name=model["displayName"].removesuffix(" (recommended)"),
        tier=next((tier for word, tier in _TIERS.items() if word in family), None),
        description=model.get("description", ""),
    )
