"""Reads Codex's sign-in and models, and checks that its sandbox works."""

import sys
from dataclasses import dataclass
from typing import Literal

from paddock_jupyter.engines.codex import failures, models
from paddock_jupyter.engines.codex.app_server import AppServer, RefusedError
from paddock_jupyter.engines.codex.extra_models import ConfigReadResponse
from paddock_jupyter.engines.interface import EngineError
from paddock_jupyter.protocol.base import Billing
from paddock_jupyter.protocol.resources import ModelChoice

# Codex has no field for a model's tier, so it is guessed from a word in the description.
_TIERS: dict[str, Literal["Powerful", "Balanced", "Quick"]] = {
    "frontier": "Powerful",
    "fast": "Quick",
    "workhorse": "Balanced",
    "balanced": "Balanced",
}


@dataclass(frozen=True)
class Account:
    """`context_window` is set only if the user's Codex configuration sets one."""

    billing: Billing
    listed_models: list[models.Model]
    default_model: str
    context_window: int | None
    has_summary_setting: bool
    has_sandbox: bool

    @property
    def cheapest_model(self) -> str:
        # An unlisted default suggests another provider, which may not have OpenAI's models.
        if all(model.id != self.default_model for model in self.listed_models):
            return self.default_model
        quick = (model.id for model in self.listed_models if _tier(model) == "Quick")
        return next(quick, self.default_model)

    def cheapest_model_among(self, allowed: tuple[str, ...]) -> str:
        """If `allowed` is empty, every model is."""
        if not allowed or self.cheapest_model in allowed:
            return self.cheapest_model
        quick = {model.id for model in self.listed_models if _tier(model) == "Quick"}
        return next((model for model in allowed if model in quick), allowed[0])

    def resolve_model(self, name: str | None) -> str:
        return self.default_model if name is None or name == "default" else name

    def supported_efforts(self, model_id: str) -> set[str]:
        """Empty for a model that Codex does not list."""
        for model in self.listed_models:
            if model.id == model_id:
                return {option.reasoning_effort for option in model.supported_reasoning_efforts}
        return set()

    def model_choices(self) -> list[ModelChoice]:
        default = ModelChoice(
            id="default", name="Default", tier=None, description=self.default_model
        )
        return [default, *map(_choice, self.listed_models)]


async def read_account(server: AppServer, *, wants_sandbox: bool) -> Account:
    """Raises EngineError unless Codex is ready for a message."""
    config = (await server.fetch(models.ConfigReadParams(), ConfigReadResponse)).config
    sign_in = await server.fetch(models.GetAccountParams(), models.GetAccountResponse)
    if sign_in.account is None and sign_in.requires_openai_auth:
        raise EngineError(failures.signed_out())
    if wants_sandbox:
        await _check_sandbox(server)
    listed = (await server.fetch(models.ModelListParams(), models.ModelListResponse)).data
    return Account(
        billing=_billing(sign_in),
        listed_models=listed,
        default_model=config.model or next(model.id for model in listed if model.is_default),
        context_window=config.model_context_window,
        has_summary_setting=config.model_reasoning_summary is not None,
        has_sandbox=wants_sandbox,
    )


async def _check_sandbox(server: AppServer) -> None:
    """If its sandbox is broken, Codex silently runs Plan's commands without it."""
    probe = models.CommandExecParams(
        command=["cmd", "/c", "exit"] if sys.platform == "win32" else ["true"],
        sandbox_policy=models.ReadOnlySandboxPolicy(),
    )
    try:
        result = await server.fetch(probe, models.CommandExecResponse)
    except RefusedError as error:
        raise EngineError(failures.no_sandbox(error.failure.message)) from None
    if result.exit_code:
        raise EngineError(failures.no_sandbox(result.stderr.strip()))


def _billing(sign_in: models.GetAccountResponse) -> Billing:
    match sign_in.account:
        case models.ChatgptAccount():
            return "subscription"
        case models.ApiKeyAccount():
            return "api_key"
    return "cloud"


def _choice(model: models.Model) -> ModelChoice:
    return ModelChoice(
        id=model.id, name=model.display_name, tier=_tier(model), description=model.description
    )


def _tier(model: models.Model) -> Literal["Powerful", "Balanced", "Quick"] | None:
    description = model.description.lower()
    return next((tier for word, tier in _TIERS.items() if word in description), None)
