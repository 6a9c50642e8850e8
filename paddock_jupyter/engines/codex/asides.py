"""One answer from Codex's cheapest model, in a thread that has no tools and is never stored."""

import asyncio
from contextlib import suppress

from paddock_jupyter.engines.codex import failures, settings
from paddock_jupyter.engines.codex.app_server import AppServer, Json
from paddock_jupyter.engines.seam import Aside, EngineError
from paddock_jupyter.protocol.base import Failure


class _Collector:
    def __init__(self) -> None:
        self.text = ""
        self.usage = {"totalTokens": 0, "inputTokens": 0}
        self.ended: asyncio.Future[Failure | None] = asyncio.get_running_loop().create_future()

    def notice(self, method: str, params: Json) -> None:
        if method == "item/completed" and params["item"]["type"] == "agentMessage":
            self.text = params["item"]["text"]
        elif method == "thread/tokenUsage/updated":
            self.usage = params["tokenUsage"]["total"]
        elif method == "turn/completed":
            error = params["turn"].get("error")
            self.ended.set_result(failures.of_turn(error) if error else None)

    async def answer(self, method: str, params: Json) -> Json:
        raise LookupError(method)

    def exited(self, failure: Failure) -> None:
        if not self.ended.done():
            self.ended.set_result(failure)


async def ask_aside(
    server: AppServer, model: str, instructions: str, text: str, seconds: float
) -> Aside:
    servers = (await server.call("config/read"))["config"].get("mcp_servers") or {}
    started = await server.call(
        "thread/start",
        model=model,
        ephemeral=True,
        environments=[],
        sandbox="read-only",
        approvalPolicy="untrusted",
        baseInstructions=instructions,
        config=settings.WITHOUT_TOOLS
        | {"mcp_servers": {name: {"enabled": False} for name in servers}},
    )
    thread_id = started["thread"]["id"]
    collector = server.threads[thread_id] = _Collector()
    try:
        said = [{"type": "text", "text": text}]
        turn = await server.call("turn/start", threadId=thread_id, input=said, effort="low")
        await asyncio.wait([collector.ended], timeout=seconds)
        if collector.ended.done():
            failure = collector.ended.result()
        else:
            await server.call("turn/interrupt", threadId=thread_id, turnId=turn["turn"]["id"])
            failure = failures.other("The model did not answer in time.")
        answer, usage = "" if failure else collector.text, collector.usage
        return Aside(answer, usage["totalTokens"], 0, failure, usage["inputTokens"])
    finally:
        del server.threads[thread_id]
        with suppress(EngineError):
            await server.call("thread/unsubscribe", threadId=thread_id)
