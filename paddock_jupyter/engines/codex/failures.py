"""Codex's errors, in words that say what to do."""

from typing import Any

from paddock_jupyter.protocol.base import Failure

_SIGN_IN = "Sign in to Codex in a terminal, with a ChatGPT account or an API key."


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
    return Failure(
        cause="other",
        message=f"Codex's sandbox cannot start here: {detail[-300:]}",
        remedy="Allow user namespaces in this container, or set PaddockApp.codex_sandbox to False "
        "to do without it. Commands still ask.",
    )


def exited(detail: str) -> Failure:
    return Failure(
        cause="engine_exited",
        message=f"Codex ended unexpectedly: {detail}",
        remedy="The conversation is kept, and your next message starts it again.",
    )


def other(message: str, remedy: str = "Try again.") -> Failure:
    return Failure(cause="other", message=message, remedy=remedy)


def status_of(error: dict[str, Any]) -> int | None:
    info = error.get("codexErrorInfo")
    details = next(iter(info.values()), None) if isinstance(info, dict) else None
    return details.get("httpStatusCode") if isinstance(details, dict) else None


def of_turn(error: dict[str, Any]) -> Failure:
    info, message = error.get("codexErrorInfo"), error.get("message") or "Codex gave no cause."
    if info == "unauthorized" or status_of(error) == 401:
        words = "Codex's service refused the API key or sign-in (401)."
        return Failure(cause="sign_in", message=words, remedy=_SIGN_IN)
    if info == "contextWindowExceeded":
        return Failure(cause="too_long", message=message, remedy="Compact or clear the context.")
    return Failure(cause="service", message=message, remedy="Try again, or pick another model.")
