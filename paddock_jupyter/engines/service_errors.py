"""Puts an error from a model's service into plain words, with a remedy that fits it."""

import html
import json
import re

from paddock_jupyter.protocol.base import Failure

_WEB_PAGE = re.compile(r"<(?:html|head|body|title|h1|!doctype)\b", re.I)
_MARKUP = re.compile(r"<(style|script)\b.*?(?:</\1>|\Z)|<[^<>]*>", re.I | re.S)
_DISABLED_ACCOUNT = re.compile(
    r"(organi[sz]ation|account)\b.{0,20}\b(disabled|deactivated|suspended)"
    r"|disabled organi[sz]ation",
    re.I,
)
_NO_CREDIT = re.compile(r"credit balance|exceeded your current quota|insufficient.quota", re.I)
_TOO_LONG = re.compile(
    r"exceeds? the (available )?context|maximum context length|request too large"
    r"|prompt is too long",
    re.I,
)
# llama.cpp says this with the status 500, although trying again cannot help.
_NO_PICTURES = re.compile(r"image input is not supported", re.I)
_MESSAGE_CHARACTERS = 600

TOO_LONG_REMEDY = "Revert to an earlier message, or clear the context. Attach long text as a file."


def plain_text(text: str) -> str:
    """An engine may pass on the service's whole reply, as JSON or as a proxy's web page."""
    text = _without_json(text)
    if _WEB_PAGE.search(text):
        text = html.unescape(_MARKUP.sub(" ", text))
    return " ".join(text.split())[:_MESSAGE_CHARACTERS]


def _without_json(text: str) -> str:
    before, brace, rest = text.partition("{")
    try:
        reply, end = json.JSONDecoder().raw_decode(brace + rest)
    except ValueError:
        return text
    message = _message_in(reply)
    return before + message + (brace + rest)[end:] if message else text


def _message_in(reply: object) -> str:
    if isinstance(reply, list):
        return "; ".join(filter(None, map(_message_in, reply)))
    if not isinstance(reply, dict):
        # A gateway quotes the reply of the service behind it.
        return _without_json(str(reply))
    fields = {name.lower(): value for name, value in reply.items()}
    for name in ("error", "message", "detail", "msg"):
        if fields.get(name):
            return _message_in(fields[name])
    return ""


def explain(text: str, status: int | None) -> Failure | None:
    """Returns None if neither the text nor the HTTP status tells what the user can do."""
    message = plain_text(text)
    if status == 413 or _TOO_LONG.search(message):
        return Failure(cause="too_long", message=message, remedy=TOO_LONG_REMEDY)
    remedy = _remedy(message, status)
    return Failure(cause="service", message=message, remedy=remedy) if remedy else None


def _remedy(message: str, status: int | None) -> str | None:
    if _DISABLED_ACCOUNT.search(message):
        return (
            "Ask the account's owner to have it enabled again, or use another account's key and "
            "restart Jupyter."
        )
    if _NO_PICTURES.search(message):
        return "Choose a model that can read pictures, or revert to a message before the picture."
    if status == 402 or _NO_CREDIT.search(message):
        return "Check the account's credit or plan, then try again."
    if status == 403:
        return "The account may not make this request. Choose another model, or ask its owner."
    if status == 404:
        return "Choose another model. If you set the service's address yourself, check that too."
    if status == 429:
        return "Wait until the limit resets, or choose another model, then try again."
    if status is not None and status >= 500:
        return "The service is busy or out of reach. Try again in a moment."
    if status in (400, 422):
        return (
            "The service would refuse the same request again. Choose another model or effort, or "
            "revert to an earlier message."
        )
    return None
