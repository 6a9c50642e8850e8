"""A scripted reply in the shapes of the Anthropic Messages API."""

import json
import re
import threading
import time
from collections.abc import Iterator
from typing import Any
from uuid import uuid4

Json = dict[str, Any]

_OUTPUT_TOKENS = 50
_ERROR_TYPES = {401: "authentication_error", 429: "rate_limit_error", 529: "overloaded_error"}


def error_body(status: int, text: str) -> Json:
    kind = _ERROR_TYPES.get(status, "invalid_request_error")
    return {"type": "error", "error": {"type": kind, "message": text}}


def message(model: str, reply: list[Json], signature: str) -> Json:
    read = next((block["input_tokens"] for block in reply if "input_tokens" in block), 1000)
    return {
        "id": f"msg_{uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": model,
        "content": [_content(block, signature) for block in reply],
        "stop_reason": _stop_reason(reply),
        "stop_sequence": None,
        "usage": {"input_tokens": read, "output_tokens": _OUTPUT_TOKENS},
    }


def stream_events(model: str, reply: list[Json], signature: str) -> Iterator[Json]:
    whole = message(model, reply, signature)
    usage = {**whole["usage"], "output_tokens": 1}
    opening: Json = {**whole, "content": [], "stop_reason": None, "usage": usage}
    yield {"type": "message_start", "message": opening}
    for index, (block, content) in enumerate(zip(reply, whole["content"], strict=True)):
        kind = content["type"]
        empty = {**content, "input": {}} if kind == "tool_use" else {**content, kind: ""}
        yield {"type": "content_block_start", "index": index, "content_block": empty}
        for delta in _deltas(block, kind):
            yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    ending = {"stop_reason": whole["stop_reason"], "stop_sequence": None}
    yield {"type": "message_delta", "delta": ending, "usage": {"output_tokens": _OUTPUT_TOKENS}}
    yield {"type": "message_stop"}


def _stop_reason(reply: list[Json]) -> str:
    usual = "tool_use" if any("tool" in block for block in reply) else "end_turn"
    return next((block["stop_reason"] for block in reply if "stop_reason" in block), usual)


def _content(block: Json, signature: str) -> Json:
    if "tool" in block:
        call_id = f"toolu_{uuid4().hex[:24]}"
        return {"type": "tool_use", "id": call_id, "name": block["tool"], "input": block["input"]}
    kind = "thinking" if "thinking" in block else "text"
    words = "".join(part for part in _parts(block[kind]) if isinstance(part, str))
    return {"type": kind, kind: words, **({"signature": signature} if kind == "thinking" else {})}


def _parts(words: str | list[str | threading.Event]) -> list[str | threading.Event]:
    return [words] if isinstance(words, str) else words


def _deltas(block: Json, kind: str) -> Iterator[Json]:
    if kind == "tool_use":
        yield {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        return
    for part in _parts(block[kind]):
        if not isinstance(part, str):
            part.wait()
            continue
        for word in re.findall(r"\s*\S+\s*", part):
            yield {"type": f"{kind}_delta", kind: word}
            time.sleep(block.get("delay", 0))
