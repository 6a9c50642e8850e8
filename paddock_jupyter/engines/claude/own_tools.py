"""Paddock's tools, served to Claude Code as an MCP server inside this process."""

from dataclasses import replace
from typing import Any

from claude_agent_sdk import ClaudeAgentOptions
from mcp import types
from mcp.server.lowlevel import Server

from paddock_jupyter.engines import tool_events
from paddock_jupyter.engines.interface import (
    Listener,
    OwnCall,
    PicturedResult,
    ToolReply,
    ToolSpec,
)
from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.events import ToolCall

_SERVER = tool_events.OWN_SERVER
_SERVER_SETTINGS = {
    # Otherwise the model sees only the tools' names, until it thinks of looking them up.
    "alwaysLoad": True,
    # A cell may run for hours without output. This is the longest JavaScript timer, in ms.
    "timeout": 2**31 - 1,
}
# Claude Code sends each call's id under this undocumented key of the request's `_meta`. The SDK's
# own server drops it, which is why this module builds one itself.
_CALL_ID_KEY = "claudecode/toolUseId"


class OwnTools:
    """`event` and `request` return None for a tool that is not one of Paddock's."""

    def __init__(self, specs: tuple[ToolSpec, ...], listener: Listener) -> None:
        self._specs = {f"mcp__{_SERVER}__{spec.name}": spec for spec in specs}
        self._listener = listener
        # By call id, until Claude Code reports the result. A reply holds more than the model gets.
        self._replies: dict[str, ToolReply] = {}

    def offer(self, options: ClaudeAgentOptions) -> ClaudeAgentOptions:
        server: Server[Any] = Server(
            _SERVER, version="1.0.0", on_list_tools=self._list_tools, on_call_tool=self._call_tool
        )
        config: Any = {"type": "sdk", "name": _SERVER, "instance": server, **_SERVER_SETTINGS}
        return replace(options, mcp_servers={_SERVER: config})

    def event(
        self, call_id: str, name: str, arguments: dict[str, Any], parent: str | None
    ) -> ToolCall | None:
        spec = self._specs.get(name)
        return tool_events.own_call(spec, call_id, arguments, parent) if spec else None

    def request(self, call_id: str, name: str, arguments: dict[str, Any]) -> OwnCall | None:
        spec = self._specs.get(name)
        return tool_events.own_action(spec, call_id, arguments) if spec else None

    def result(self, call_id: str) -> PicturedResult | None:
        """None unless the call reached one of Paddock's tools and that tool replied."""
        reply = self._replies.pop(call_id, None)
        return tool_events.own_result(call_id, reply) if reply else None

    async def _list_tools(self, _context: object, _params: object) -> types.ListToolsResult:
        tools = [
            types.Tool(name=spec.name, description=spec.description, input_schema=spec.schema)
            for spec in self._specs.values()
        ]
        return types.ListToolsResult(tools=tools)

    async def _call_tool(
        self, _context: object, params: types.CallToolRequestParams
    ) -> types.CallToolResult:
        call_id = str(dict(params.meta or {}).get(_CALL_ID_KEY))
        request = OwnCall(call_id, params.name, params.arguments or {})
        reply = self._replies[call_id] = await self._listener.call_tool(request)
        content: list[types.ContentBlock] = [types.TextContent(text=as_sent(reply.text))]
        for picture in reply.pictures:
            content.append(types.ImageContent(data=picture.base64, mime_type=picture.media_type))
        # Claude Code drops the pictures of a result that is marked as an error.
        return types.CallToolResult(content=content, is_error=reply.failed and not reply.pictures)
