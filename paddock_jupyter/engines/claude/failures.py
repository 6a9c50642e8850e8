"""Claude Code's errors, in words that say what to do."""

from pathlib import Path

from paddock_jupyter.protocol.base import Failure

_SIGN_IN = (
    "Sign in to Claude Code in a terminal, or set ANTHROPIC_API_KEY where Jupyter starts "
    "and restart Jupyter."
)


def signed_out() -> Failure:
    return Failure(cause="sign_in", message="Claude Code is not signed in.", remedy=_SIGN_IN)


def bad_credentials() -> Failure:
    message = "Claude's service refused the API key or sign-in (401, authentication failed)."
    return Failure(cause="sign_in", message=message, remedy=_SIGN_IN)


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


def not_copied(error: OSError) -> Failure:
    message = f"The agent's memory could not be copied: {error}."
    return Failure(cause="other", message=message, remedy="Try again once that is mended.")


def not_compacted(cause: str) -> Failure | None:
    """None where there was merely nothing to compact."""
    if "messages to compact" in cause:
        return None
    message = f"The context was not compacted: {cause}"
    return Failure(cause="other", message=message, remedy="Try again, or clear the context.")


def nothing_remembered() -> Failure:
    message = "The agent has no memory of this chat to go on from."
    return Failure(cause="other", message=message, remedy="Send it a message first.")


def from_reply(error: str | None, text: str, terminal_reason: str | None) -> Failure:
    """`error` is the SDK's class of the failure, and `text` what Claude Code said of it."""
    if terminal_reason == "prompt_too_long":
        remedy = "Revert to an earlier message, or clear the context. Attach long text as a file."
        return Failure(cause="too_long", message=text, remedy=remedy)
    match error:
        case "authentication_failed":
            return Failure(cause="sign_in", message=text, remedy=_SIGN_IN)
        case "billing_error":
            remedy = "Check the account's credit or plan, then try again."
            return Failure(cause="service", message=text, remedy=remedy)
        case "rate_limit":
            remedy = "Wait until the limit resets, or choose another model, then try again."
            return Failure(cause="service", message=text, remedy=remedy)
        case "server_error":
            remedy = "The service is busy or out of reach. Try again in a moment."
            return Failure(cause="service", message=text, remedy=remedy)
    return Failure(cause="other", message=text, remedy="Try again, or choose another model.")


def retry_cause(status: int | None) -> str:
    if status is None:
        return "The service cannot be reached"
    if status == 401:
        return "The service refused the sign-in (401)"
    if status == 429:
        return "The service's rate limit was reached (429)"
    return f"The service is busy ({status})"
