"""The self-management tools for outside clients: MCP over HTTP, with no session and no stream."""

import json
from importlib.metadata import version
from typing import Any

from paddock_jupyter.protocol.base import as_sent
from paddock_jupyter.protocol.errors import BadInputError, ForbiddenError, PaddockError
from paddock_jupyter.tools.management import OutsideTools
from paddock_jupyter.web.backend import Backend
from paddock_jupyter.web.exchange import EmptyReply, Request

_VERSIONS = ("2025-11-25", "2025-06-18", "2025-03-26")
_NO_SUCH_METHOD = {"code": -32601, "message": "Method not found"}


async def serve(backend: Backend, request: Request) -> str | EmptyReply:
    if backend.outside_tools is None:
        raise ForbiddenError("This server takes no MCP clients (serve_mcp).")
    match _parsed(request.body):
        case {"id": number, "method": str(method), **rest}:
            result = await _result(backend.outside_tools, method, rest.get("params") or {})
            outcome = {"error": _NO_SUCH_METHOD} if result is None else {"result": result}
            return as_sent(
                json.dumps({"jsonrpc": "2.0", "id": number, **outcome}, ensure_ascii=False)
            )
        case {"jsonrpc": "2.0"}:
            return EmptyReply(202)
    raise BadInputError("The body is not a message of JSON-RPC.")


async def refuse_stream(_backend: Backend, _request: Request) -> EmptyReply:
    return EmptyReply(405)


async def _result(outside: OutsideTools, method: str, params: Any) -> dict[str, Any] | None:
    match method, params:
        case "initialize", {"protocolVersion": wanted}:
            return {
                "protocolVersion": wanted if wanted in _VERSIONS else _VERSIONS[0],
                "capabilities": {"tools": {}},
                "serverInfo": {"name": "paddock", "version": version("paddock-jupyter")},
            }
        case "ping", _:
            return {}
        case "tools/list", _:
            tools = [
                {"name": tool.name, "description": tool.description, "inputSchema": tool.schema}
                for tool in outside.specs
            ]
            return {"tools": tools}
        case "tools/call", {"name": str(name)}:
            try:
                text = await outside.call(name, params.get("arguments") or {})
            except PaddockError as error:
                return {"content": [{"type": "text", "text": str(error)}], "isError": True}
            return {"content": [{"type": "text", "text": text}]}
    return None


def _parsed(body: bytes) -> Any:
    try:
        return json.loads(body)
    except (ValueError, RecursionError):
        return None
