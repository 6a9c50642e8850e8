"""Turns Codex's errors into failures that tell the user what to do."""

import re
import sys

from paddock_jupyter.engines import service_errors
from paddock_jupyter.engines.codex.models import TurnError
from paddock_jupyter.protocol.base import Failure

_SIGN_IN = "Sign in to Codex in a terminal, with a ChatGPT account or an API key."
_EARLY_ENDS = ("stream disconnected before completion", "Incomplete response returned")
_UNEXPECTED_STATUS = re.compile(
    r"unexpected status (?P<status>\d{3}[^:]*): (?P<reply>.*?)(?:, url: .*)?", re.DOTALL
)
_RETRY_LIMIT = "exceeded retry limit, last status: "
_MISSING_VARIABLE = re.compile(r"Missing environment variable: `([^`]+)`")
_STATUS_OF_KIND = {"usageLimitExceeded": 429, "internalServerError": 500, "serverOverloaded": 503}


def not_installed() -> Failure:
    return Failure(
        cause="engine_missing",
        message="Codex is not installed.",
        remedy='Run pip install "paddock-jupyter[codex]" where Jupyter runs, or set '
        "PaddockApp.codex_path to the program, and restart Jupyter.",
    )


def signed_out() -> Failure:
    return Failure(cause="sign_in", message="Codex is not signed in.", remedy=_SIGN_IN)


def no_sandbox(detail: str) -> Failure:
    remedy = "To do without it, set PaddockApp.codex_sandbox to False. Commands still ask."
    if sys.platform == "linux":
        remedy = f"Allow user namespaces on this machine or in this container. {remedy}"
    message = f"Codex's sandbox cannot start here: {detail[-300:]}"
    return Failure(cause="other", message=message, remedy=remedy)


def exited(detail: str) -> Failure:
    return Failure(
        cause="engine_exited",
        message=f"Codex ended unexpectedly: {detail}",
        remedy="The conversation is kept, and your next message starts it again.",
    )


def other(message: str, remedy: str = "Try again.") -> Failure:
    return Failure(cause="other", message=message, remedy=remedy)


def from_turn_error(error: TurnError | None) -> Failure:
    error = error or TurnError(message="")
    message, status = in_plain_words(error.message) or "Codex gave no cause.", _http_status(error)
    if error.codex_error_info == "unauthorized" or status == 401:
        message = "Codex's service refused the API key or sign-in (401)."
        return Failure(cause="sign_in", message=message, remedy=_SIGN_IN)
    if error.codex_error_info == "contextWindowExceeded":
        return Failure(cause="too_long", message=message, remedy="Compact or clear the context.")
    if missing := _MISSING_VARIABLE.match(message):
        return other(
            f"Codex's settings take the provider's key from {missing[1]}, which is not set.",
            "Set that variable where Jupyter starts, and restart Jupyter.",
        )
    if "reasoning summaries" in message:
        remedy = (
            'Add model_reasoning_summary = "none" to ~/.codex/config.toml, and restart Jupyter.'
        )
        return Failure(cause="service", message=message, remedy=remedy)
    unknown = Failure(cause="service", message=message, remedy="Try again, or pick another model.")
    return service_errors.explain(message, status) or unknown


def in_plain_words(text: str) -> str:
    if found := _UNEXPECTED_STATUS.fullmatch(text):
        text = f"The service answered {found['status']}: {found['reply']}"
    return service_errors.plain_text(text.replace(_RETRY_LIMIT, "The service kept answering "))


def explain_early_end(failure: Failure) -> Failure:
    """Codex has no code for a reply that ended early, so that is told by its message."""
    if "content_filter" in failure.message:
        return other("The model declined to answer.", "Reword the request.")
    if failure.message.startswith(_EARLY_ENDS):
        return other("The model's answer was cut off.")
    return failure


def _http_status(error: TurnError) -> int | None:
    """Several kinds of error carry a status, each as `{kind: {"httpStatusCode": status}}`."""
    if isinstance(error.codex_error_info, dict):
        details = next(iter(error.codex_error_info.values()), None)
        return details.get("httpStatusCode") if isinstance(details, dict) else None
    if found := _UNEXPECTED_STATUS.fullmatch(error.message):
        return int(found["status"][:3])
    # Only for a 400 does Codex give the service's reply with nothing around it.
    return (
        400 if error.message.startswith("{") else _STATUS_OF_KIND.get(error.codex_error_info or "")
    )
