"""Tracks one thread's tool calls: reports them, asks the access policy, and reports results."""

from collections.abc import Awaitable, Callable
from typing import assert_never

from paddock_jupyter.engines import tool_events
from paddock_jupyter.engines.codex import extra_models, items, models
from paddock_jupyter.engines.codex.base_models import CodexModel
from paddock_jupyter.engines.codex.items import ToolItem
from paddock_jupyter.engines.interface import (
    Action,
    Answer,
    Listener,
    SessionSpec,
    ToolReply,
    ToolRequest,
)
from paddock_jupyter.protocol.events import ToolBackgrounded, ToolCall, ToolResult, ToolStatus


class Calls:
    """`explain_denial` tells the model why, since an approval's response has no field for that."""

    def __init__(
        self,
        spec: SessionSpec,
        listener: Listener,
        explain_denial: Callable[[str], Awaitable[None]],
    ) -> None:
        self._folder = spec.folder
        self._own_tools = {tool.name: tool for tool in spec.tools}
        self._listener = listener
        self._explain_denial = explain_denial
        self._running: dict[str, ToolItem] = {}
        self._background: set[str] = set()
        self._judged: set[str] = set()
        self._denied: set[str] = set()

    @property
    def is_running(self) -> bool:
        """Whether the turn waits for one of Codex's own tools."""
        return bool(self._running.keys() - self._background)

    def on_item_started(self, item: models.ThreadItem) -> None:
        if isinstance(item, ToolItem) and item.id not in self._running:
            call = items.to_tool_call(item, self._folder)
            self._running[item.id] = item
            self._listener.emit(call)

    def on_item_completed(self, item: models.ThreadItem, *, stopping: bool) -> None:
        if not isinstance(item, ToolItem):
            return
        if self._running.pop(item.id, None):
            result = items.to_tool_result(item, self._folder)
            if item.id in self._denied:
                result = ToolResult(call_id=item.id, status="rejected")
            elif stopping and result.status != "succeeded":
                result.status = "stopped"
            self._listener.emit(result)
        for ids in (self._background, self._judged, self._denied):
            ids.discard(item.id)

    def on_turn_ended(self, *, completed: bool) -> None:
        """A command that still runs when its turn completes becomes a background call."""
        for call_id in self._running.keys() - self._background:
            if completed and isinstance(self._running[call_id], models.CommandExecutionThreadItem):
                self._background.add(call_id)
                self._listener.emit(ToolBackgrounded(call_id=call_id))
            else:
                del self._running[call_id]

    def report_background_stopped(self) -> None:
        while self._background:
            call_id = self._background.pop()
            del self._running[call_id]
            self._listener.emit(ToolResult(call_id=call_id, status="stopped"))

    async def on_request(self, request: extra_models.ServerRequest) -> CodexModel:
        match request:
            case extra_models.DynamicToolCallParams():
                return await self._call_own_tool(request)
            case extra_models.UserInputParams():
                return await self._ask_questions(request)
            case extra_models.ApprovalParams():
                return await self._approve_command_or_patch(request)
            case extra_models.ElicitationParams():
                return await self._approve_mcp_call(request)
            case _:
                assert_never(request)

    async def _decide(self, action: ToolRequest) -> Answer:
        return await self._listener.judge(action) or await self._listener.ask(action)

    async def _is_allowed(self, item: ToolItem) -> bool:
        self._judged.add(item.id)
        answer = await self._decide(items.to_action(item, self._folder))
        if not answer.allowed:
            self._denied.add(item.id)
            await self._explain_denial(answer.reason)
        return answer.allowed

    async def _approve_command_or_patch(
        self, request: extra_models.ApprovalParams
    ) -> extra_models.ApprovalResponse:
        item = self._running[request.item_id]
        if item.id in self._judged:
            # A second request for one call asks for something that the user's card does not show.
            return extra_models.ApprovalResponse(decision="decline")
        if isinstance(item, models.CommandExecutionThreadItem):
            # The policy must judge what the request says will run, if that differs from the item.
            requested = {"command": request.command or item.command, "cwd": request.cwd or item.cwd}
            item = item.model_copy(update=requested)
        is_allowed = await self._is_allowed(item)
        return extra_models.ApprovalResponse(decision="accept" if is_allowed else "decline")

    async def _approve_mcp_call(
        self, request: extra_models.ElicitationParams
    ) -> extra_models.ElicitationResponse:
        item = self._find_mcp_call(request)
        if item and await self._is_allowed(item):
            return extra_models.ElicitationResponse(action="accept", content={})
        return extra_models.ElicitationResponse(action="decline")

    def _find_mcp_call(self, request: extra_models.ElicitationParams) -> ToolItem | None:
        """The request names no item, so the call is found by its server, tool and arguments.

        Returns None if the MCP server itself asks for input, since the panel has no form for that.
        """
        meta = request.meta
        if meta is None or meta.codex_approval_kind != "mcp_tool_call":
            return None
        wanted = (request.server_name, meta.tool_name, meta.tool_params or {})
        for item in self._running.values():
            if not isinstance(item, models.McpToolCallThreadItem) or item.id in self._judged:
                continue
            if (item.server, item.tool, item.arguments or {}) == wanted:
                return item
        return None

    async def _call_own_tool(
        self, request: extra_models.DynamicToolCallParams
    ) -> extra_models.DynamicToolCallResponse:
        call_id = request.call_id
        spec = self._own_tools[request.tool]
        arguments = request.arguments if isinstance(request.arguments, dict) else {}
        self._listener.emit(tool_events.own_call(spec, call_id, arguments))
        answer = await self._decide(tool_events.own_action(spec, call_id, arguments))
        if answer.allowed:
            reply = await self._listener.call_tool(tool_events.own_action(spec, call_id, arguments))
            self._listener.emit(tool_events.own_result(call_id, reply))
        else:
            reply = ToolReply(answer.reason, failed=True)
            self._listener.emit(ToolResult(call_id=call_id, status="rejected"))
        return _tool_response(reply)

    async def _ask_questions(
        self, request: extra_models.UserInputParams
    ) -> extra_models.UserInputResponse:
        call_id, name, title = request.item_id, "request_user_input", "Ask you"
        arguments = {"questions": [question.as_received() for question in request.questions]}
        self._listener.emit(
            ToolCall(call_id=call_id, name=name, kind="question", title=title, input=arguments)
        )
        questions = [items.to_question(question) for question in request.questions]
        answer = await self._decide(Action(call_id, name, title, "question", questions=questions))
        status: ToolStatus = "succeeded" if answer.allowed else "rejected"
        self._listener.emit(
            ToolResult(call_id=call_id, status=status, output="\n".join(answer.answers))
        )
        answers = {
            question.id: extra_models.UserInputAnswer(answers=[text])
            for question, text in zip(request.questions, answer.answers, strict=False)
        }
        return extra_models.UserInputResponse(answers=answers)


def _tool_response(reply: ToolReply) -> extra_models.DynamicToolCallResponse:
    text = models.InputTextDynamicToolCallOutputContentItem(text=reply.text)
    pictures = [
        models.InputImageDynamicToolCallOutputContentItem(
            image_url=f"data:{picture.media_type};base64,{picture.base64}"
        )
        for picture in reply.pictures
    ]
    return extra_models.DynamicToolCallResponse(
        success=not reply.failed, content_items=[text, *pictures]
    )
