"""Single questions to the cheapest model, outside any chat."""

import asyncio
from uuid import uuid4

from claude_agent_sdk import AssistantMessage, ResultMessage

from paddock_jupyter.engines.claude import failures
from paddock_jupyter.engines.claude.meter import input_tokens, total_tokens
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.seam import Aside, EngineError


async def ask_aside(launcher: Launcher, instructions: str, text: str, seconds: float) -> Aside:
    tag = str(uuid4())
    process = ClaudeProcess(launcher.for_aside(tag, instructions), tag)
    busy = True
    try:
        async with asyncio.timeout(seconds):
            await process.start()
            await process.client.query(text)
            answer = await _answer(process)
        busy = False
        return answer
    except TimeoutError:
        raise EngineError(failures.too_slow(round(seconds))) from None
    except EngineError:
        raise
    except Exception as error:  # the SDK raises plain Exception for some failures
        raise EngineError(failures.exited(process.explain(error))) from error
    finally:
        await process.end(busy=busy)


async def _answer(process: ClaudeProcess) -> Aside:
    error = None
    async for message in process.client.receive_response():
        if isinstance(message, AssistantMessage):
            error = message.error
        elif isinstance(message, ResultMessage):
            text, cost = message.result or "", message.total_cost_usd or 0
            tokens = total_tokens(message.model_usage or {})
            failure = None
            if message.is_error:
                text, failure = "", failures.from_reply(error, text, message.terminal_reason)
            return Aside(text, tokens, cost, failure, input_tokens(message.model_usage or {}))
    raise EngineError(failures.exited(process.explain(None)))
