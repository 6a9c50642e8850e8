"""Turns Claude Code's errors into failures that tell the user what to do."""

import os
import re
from pathlib import Path

from paddock_jupyter.engines import service_errors
from paddock_jupyter.protocol.base import Billing, Failure

_STATUS_IN_TEXT = re.compile(r"API [Ee]rror: (\d{3})\b")
_STATUS_OF_CATEGORY = {
    "billing_error": 402,
    "model_not_found": 404,
    "rate_limit": 429,
    "server_error": 500,
}
_SIGN_IN = (
    "Sign in to Claude Code in a terminal, or set ANTHROPIC_API_KEY where Jupyter starts "
    "and restart Jupyter."
)


def signed_out() -> Failure:
    return Failure(cause="sign_in", message="Claude Code is not signed in.", remedy=_SIGN_IN)


def bad_model_server() -> Failure:
    return Failure(
        cause="other",
        message="The settings for your own model server are incomplete.",
        remedy="PaddockApp.model_server_url must begin with http:// or https://, and "
        "PaddockApp.model_server_models must name a model. Then restart Jupyter.",
    )


def bad_credentials(billing: Billing | None, message: str = "") -> Failure:
    """`message` is the service's own, if it gave one."""
    if billing == "self_hosted":
        refusal = "Your model server refused the key (401)."
        remedy = "Set PADDOCK_MODEL_SERVER_KEY where Jupyter starts, and restart Jupyter."
    elif billing == "cloud":
        refusal = "Your cloud provider refused the credentials (401)."
        remedy = "Renew the provider's credentials. If they are variables, restart Jupyter too."
    elif os.environ.get("ANTHROPIC_AUTH_TOKEN"):
        refusal = "Your gateway refused the token (401)."
        remedy = "Correct ANTHROPIC_AUTH_TOKEN where Jupyter starts, and restart Jupyter."
    else:
        refusal = "Claude's service refused the API key or sign-in (401, authentication failed)."
        return Failure(cause="sign_in", message=message or refusal, remedy=_SIGN_IN)
    return Failure(cause="service", message=message or refusal, remedy=remedy)


def missing(path: Path) -> Failure:
    return Failure(
        cause="engine_missing",
        message=f"There is no Claude Code program to run at {path}.",
        remedy="Set PaddockApp.claude_path to the program, or clear it to use the one that "
        "comes with claude-agent-sdk, and restart Jupyter.",
    )


def not_started(detail: str) -> Failure:
    return Failure(
        cause="other",
        message=f"Claude Code did not start: {detail}",
        remedy="Try again. If it keeps failing, the Jupyter server's log has the details.",
    )


def exited(detail: str) -> Failure:
    return Failure(
        cause="engine_exited",
        message=f"Claude Code ended unexpectedly: {detail}",
        remedy="The conversation is kept, and your next message starts it again.",
    )


def too_slow(seconds: int) -> Failure:
    message = f"Claude did not answer within {seconds} seconds."
    return Failure(cause="service", message=message, remedy="Try again in a moment.")


def refused() -> Failure:
    message = "The model declined to answer."
    return Failure(cause="service", message=message, remedy="Reword the request.")


def cut_off() -> Failure:
    return Failure(cause="service", message="The model's answer was cut off.", remedy="Try again.")


def not_copied(error: OSError) -> Failure:
    message = f"The agent's memory could not be copied: {error}."
    return Failure(cause="other", message=message, remedy="Try again once that is mended.")


def not_compacted(cause: str) -> Failure | None:
    """Returns None if there was nothing to compact, which is not a failure."""
    if "messages to compact" in cause:
        return None
    message = f"The context was not compacted: {cause}"
    return Failure(cause="other", message=message, remedy="Try again, or clear the context.")


def nothing_remembered() -> Failure:
    message = "The agent has no memory of this chat to go on from."
    return Failure(cause="other", message=message, remedy="Send it a message first.")


def from_reply(
    error: str | None, text: str, terminal_reason: str | None, billing: Billing | None = None
) -> Failure:
    """`error` is the SDK's category for the failure, and `text` is Claude Code's message."""
    message = service_errors.plain_text(text)
    if terminal_reason == "prompt_too_long":
        return Failure(cause="too_long", message=message, remedy=service_errors.TOO_LONG_REMEDY)
    in_text = _STATUS_IN_TEXT.search(text)
    status = int(in_text[1]) if in_text else _STATUS_OF_CATEGORY.get(error or "")
    if explained := service_errors.explain(text, status):
        return explained
    if error == "authentication_failed":
        return bad_credentials(billing, message)
    return Failure(cause="other", message=message, remedy="Try again, or choose another model.")


def retry_cause(status: int | None) -> str:
    if status is None:
        return "The service cannot be reached"
    if status == 401:
        return "The service refused the sign-in (401)"
    if status == 429:
        return "The service's rate limit was reached (429)"
    return f"The service is busy ({status})"
