"""Paddock's tools, served to Claude Code as an MCP server inside this process."""

import json
from dataclasses import replace
from functools import partial
from typing import Any

import claude_agent_sdk as sdk

from paddock_jupyter.engines import wording
from paddock_jupyter.engines.seam import (
    Action,
    Listener,
    PicturedResult,
    ToolReply,
    ToolSpec,
)
from paddock_jupyter.protocol.events import ToolCall

_SERVER = wording.OWN_SERVER
_SERVER_SETTINGS = {
    # Otherwise the model sees only the tools' names, until it thinks of looking them up.
    "alwaysLoad": True,
    # The longest that a JavaScript timer can wait, in ms. It overrides the limits on a silent call.
    "timeout": 2**31 - 1,
}


class OwnTools:
    def __init__(self, specs: tuple[ToolSpec, ...], listener: Listener) -> None:
        self._specs = {f"mcp__{_SERVER}__{spec.name}": spec for spec in specs}
        self._listener = listener
        # A handler is not told its call's id, so a reply waits here under the call's arguments.
        self._replies: dict[str, list[ToolReply]] = {}

    def offer(self, options: sdk.ClaudeAgentOptions) -> sdk.ClaudeAgentOptions:
        tools = [
            sdk.tool(spec.name, spec.description, spec.schema)(partial(self._handle, spec.name))
            for spec in self._specs.values()
        ]
        server: Any = {**sdk.create_sdk_mcp_server(_SERVER, tools=tools), **_SERVER_SETTINGS}
        return replace(options, mcp_servers={_SERVER: server})

    def call(
        self, call_id: str, name: str, arguments: dict[str, Any], parent: str | None
    ) -> ToolCall | None:
        """None for any other tool, as from the next two."""
        spec = self._specs.get(name)
        return wording.own_call(spec, call_id, arguments, parent) if spec else None

    def action(self, call_id: str, name: str, arguments: dict[str, Any]) -> Action | None:
        spec = self._specs.get(name)
        return wording.own_action(spec, call_id, arguments) if spec else None

    def result(self, call: ToolCall) -> PicturedResult | None:
        """Also None if the call never reached its tool, or was cancelled there."""
        spec = self._specs.get(call.name)
        key = _key(spec.name, call.input) if spec else ""
        if key not in self._replies:
            return None
        reply = self._replies[key].pop(0)
        if not self._replies[key]:
            del self._replies[key]
        return wording.own_result(call.call_id, reply)

    async def _handle(self, name: str, arguments: dict[str, Any]) -> dict[str, Any]:
        reply = await self._listener.call_tool(name, arguments)
        self._replies.setdefault(_key(name, arguments), []).append(reply)
        # Half an emoji, as a kernel may print, cannot be sent.
        text = {"type": "text", "text": reply.text.encode(errors="replace").decode()}
        pictures = [
            {"type": "image", "data": picture.base64, "mimeType": picture.media_type}
            for picture in reply.pictures
        ]
        # Of an error, Claude Code passes on only the text.
        return {"content": [text, *pictures], "is_error": reply.failed and not pictures}


def _key(name: str, arguments: dict[str, Any]) -> str:
    return json.dumps([name, arguments], sort_keys=True)
