"""The documented reasons for which Anthropic's service refuses a conversation with a 400."""

import base64
import hashlib
import json
from collections.abc import Iterator
from typing import Any

from paddock_jupyter.testing.messages_api import Json

_PICTURE_TYPES = ("image/jpeg", "image/png", "image/gif", "image/webp")
_PICTURE_BYTES = 5 * 2**20
_PICTURES = 100
_PICTURE_SIDE = 8000
# In a request with more than this many pictures, a lower limit holds for each.
_MANY_PICTURES = 20
_SIDE_AMONG_MANY = 2000
_SIGNATURE_MARK = "prefix-"


def blocks_of(turn: Json) -> list[Json]:
    content = turn.get("content", [])
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def why_refused(request: Json) -> str | None:
    messages = request["messages"]
    problems = (
        *_empty_blocks(messages),
        *_unpaired_calls(messages),
        *_bad_pictures(messages),
        *_moved_thinking(request),
    )
    return next(iter(problems), None)


def signature(request: Json, message_count: int) -> str:
    """Ties a thinking block to the system prompt, the tools and the messages before it."""
    system = blocks_of({"content": request.get("system", [])})
    prefix = {
        "system": [block for block in system if "x-anthropic-billing-header" not in block["text"]],
        # A deferred tool is no part of the prompt until a message brings it in.
        "tools": [tool for tool in request.get("tools", []) if not tool.get("defer_loading")],
        "messages": [
            [turn["role"], [block for block in blocks_of(turn) if block["type"] != "thinking"]]
            for turn in request["messages"][:message_count]
        ],
    }
    digest = hashlib.sha256(json.dumps(_uncached(prefix), sort_keys=True).encode())
    return _SIGNATURE_MARK + digest.hexdigest()


def _uncached(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _uncached(part) for name, part in value.items() if name != "cache_control"}
    return list(map(_uncached, value)) if isinstance(value, list) else value


def _empty_blocks(messages: list[Json]) -> Iterator[str]:
    for index, turn in enumerate(messages):
        blocks = blocks_of(turn)
        if not blocks and turn["role"] != "system":
            yield f"messages.{index}: all messages must have non-empty content"
        if any(block["type"] == "text" and not block["text"].strip() for block in blocks):
            yield f"messages.{index}: text content blocks must contain non-whitespace text"


def _unpaired_calls(messages: list[Json]) -> Iterator[str]:
    awaited: set[str] = set()
    for index, turn in enumerate([*messages, {"content": []}]):
        blocks = blocks_of(turn)
        results = [block["tool_use_id"] for block in blocks if block["type"] == "tool_result"]
        if sorted(results) != sorted(awaited):
            yield f"messages.{index}: each tool_use needs one tool_result in the next message"
        if any(block["type"] != "tool_result" for block in blocks[: len(results)]):
            yield f"messages.{index}: tool_result blocks must come before any other content"
        awaited = {block["id"] for block in blocks if block["type"] == "tool_use"}


def _bad_pictures(messages: list[Json]) -> Iterator[str]:
    blocks = [block for turn in messages for block in blocks_of(turn)]
    results = [block for block in blocks if block["type"] == "tool_result"]
    blocks += [block for result in results for block in blocks_of(result)]
    pictures = [block["source"] for block in blocks if block["type"] == "image"]
    if len(pictures) > _PICTURES:
        yield f"a request may have at most {_PICTURES} images"
    limit = _SIDE_AMONG_MANY if len(pictures) > _MANY_PICTURES else _PICTURE_SIDE
    for picture in pictures:
        if picture["media_type"] not in _PICTURE_TYPES:
            yield f"image media_type must be one of {', '.join(_PICTURE_TYPES)}"
        elif len(picture["data"]) > _PICTURE_BYTES:
            yield "image exceeds 5 MB maximum"
        elif picture["media_type"] == "image/png" and _longest_side(picture["data"]) > limit:
            yield f"image dimensions exceed max allowed size: {limit} pixels"


def _longest_side(png: str) -> int:
    header = base64.b64decode(png[:32])
    return max(int.from_bytes(header[16:20]), int.from_bytes(header[20:24]))


def _moved_thinking(request: Json) -> Iterator[str]:
    for index, turn in enumerate(request["messages"]):
        for block in blocks_of(turn):
            given = block.get("signature", "")
            if given.startswith(_SIGNATURE_MARK) and given != signature(request, index):
                yield (
                    f"messages.{index}: Invalid `signature` in `thinking` block. "
                    "The block is bound to a different conversation."
                )
