"""One thread's tool calls: announcing them, putting them to the policy, and their results."""

from collections.abc import Awaitable, Callable

from paddock_jupyter.engines import wording
from paddock_jupyter.engines.codex import items
from paddock_jupyter.engines.codex.app_server import Json
from paddock_jupyter.engines.seam import Action, Answer, Listener, SessionSpec, ToolReply
from paddock_jupyter.protocol.events import ToolBackgrounded, ToolCall, ToolResult, ToolStatus


class Calls:
    """`explain` passes the reason for a denial to the model, which a decision cannot carry."""

    def __init__(
        self, spec: SessionSpec, listener: Listener, explain: Callable[[str], Awaitable[None]]
    ) -> None:
        self.running: dict[str, Json] = {}
        self.background: set[str] = set()
        self._folder = spec.folder
        self._own = {tool.name: tool for tool in spec.tools}
        self._listener = listener
        self._explain = explain
        self._judged: set[str] = set()
        self._refused: set[str] = set()

    def started(self, item: Json) -> None:
        if item["id"] not in self.running and (call := items.call_of(item, self._folder)):
            self.running[item["id"]] = item
            self._listener.emit(call)

    def completed(self, item: Json, *, stopping: bool) -> None:
        if self.running.pop(item["id"], None):
            result = items.result_of(item, self._folder)
            if item["id"] in self._refused:
                result = ToolResult(call_id=item["id"], status="rejected")
            elif stopping and result.status != "succeeded":
                result.status = "stopped"
            self._listener.emit(result)
        for ids in (self.background, self._judged, self._refused):
            ids.discard(item["id"])

    def turn_ended(self, *, completed: bool) -> None:
        """A command may outlive the call that started it, and its turn."""
        for call_id in self.running.keys() - self.background:
            if completed and self.running[call_id]["type"] == "commandExecution":
                self.background.add(call_id)
                self._listener.emit(ToolBackgrounded(call_id=call_id))
            else:
                del self.running[call_id]

    def background_ended(self) -> None:
        while self.background:
            call_id = self.background.pop()
            del self.running[call_id]
            self._listener.emit(ToolResult(call_id=call_id, status="stopped"))

    async def answer(self, method: str, params: Json) -> Json:
        match method:
            case "item/tool/call":
                return await self._call_own(params)
            case "item/tool/requestUserInput":
                return await self._ask_questions(params)
            case "item/commandExecution/requestApproval" | "item/fileChange/requestApproval":
                asked = {key: params[key] for key in ("command", "cwd") if params.get(key)}
                item = self.running[params["itemId"]]
                # A second request is for something that the call's card does not show.
                is_allowed = item["id"] not in self._judged and await self._allows(item | asked)
                return {"decision": "accept" if is_allowed else "decline"}
            case "mcpServer/elicitation/request":
                call = self._mcp_call(params)
                is_allowed = call is not None and await self._allows(call)
                return {"action": "accept", "content": {}} if is_allowed else {"action": "decline"}
        raise LookupError(method)

    async def _decide(self, action: Action) -> Answer:
        return await self._listener.judge(action) or await self._listener.ask(action)

    async def _allows(self, item: Json) -> bool:
        call = items.call_of(item, self._folder)
        assert call is not None
        self._judged.add(call.call_id)
        answer = await self._decide(items.action_of(item, call, self._folder))
        if not answer.allowed:
            self._refused.add(call.call_id)
            await self._explain(answer.reason)
        return answer.allowed

    def _mcp_call(self, params: Json) -> Json | None:
        """None if the server itself asks for something, which the panel has no form for."""
        meta = params.get("_meta") or {}
        if meta.get("codex_approval_kind") != "mcp_tool_call":
            return None
        wanted = (params["serverName"], meta.get("tool_name"), meta.get("tool_params") or {})
        for call_id, item in self.running.items():
            found = (item.get("server"), item.get("tool"), item.get("arguments") or {})
            if found == wanted and call_id not in self._judged:
                return item
        return None

    async def _call_own(self, params: Json) -> Json:
        call_id, spec = params["callId"], self._own[params["tool"]]
        arguments = params["arguments"] if isinstance(params["arguments"], dict) else {}
        self._listener.emit(wording.own_call(spec, call_id, arguments))
        answer = await self._decide(wording.own_action(spec, call_id, arguments))
        if answer.allowed:
            reply = await self._listener.call_tool(spec.name, arguments)
            self._listener.emit(wording.own_result(call_id, reply))
        else:
            reply = ToolReply(answer.reason, failed=True)
            self._listener.emit(ToolResult(call_id=call_id, status="rejected"))
        pictures = [
            {"type": "inputImage", "imageUrl": f"data:{picture.media_type};base64,{picture.base64}"}
            for picture in reply.pictures
        ]
        text = {"type": "inputText", "text": reply.text}
        return {"success": not reply.failed, "contentItems": [text, *pictures]}

    async def _ask_questions(self, params: Json) -> Json:
        call_id, name, title = params["itemId"], "request_user_input", "Ask you"
        arguments = {"questions": params["questions"]}
        self._listener.emit(
            ToolCall(call_id=call_id, name=name, kind="question", title=title, input=arguments)
        )
        action = Action(call_id, name, title, "question", questions=items.questions_of(params))
        answer = await self._decide(action)
        status: ToolStatus = "succeeded" if answer.allowed else "rejected"
        self._listener.emit(
            ToolResult(call_id=call_id, status=status, output="\n".join(answer.answers))
        )
        pairs = zip(params["questions"], answer.answers, strict=False)
        return {"answers": {asked["id"]: {"answers": [said]} for asked, said in pairs}}
