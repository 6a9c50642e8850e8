"""Asks the cheapest model one question, outside any chat."""

import asyncio
from dataclasses import replace
from uuid import uuid4

from claude_agent_sdk import AssistantMessage, ResultMessage

from paddock_jupyter.engines.claude import failures
from paddock_jupyter.engines.claude.meter import input_tokens, total_tokens
from paddock_jupyter.engines.claude.options import Launcher
from paddock_jupyter.engines.claude.process import ClaudeProcess
from paddock_jupyter.engines.interface import EngineError, OneShot


async def ask_one_shot(launcher: Launcher, instructions: str, text: str, seconds: float) -> OneShot:
    tag = str(uuid4())
    process = ClaudeProcess(launcher.for_one_shot(tag, instructions), tag)
    busy = True
    try:
        async with asyncio.timeout(seconds):
            await process.start()
            await process.client.query(text)
            answer = await _read_answer(process)
        busy = False
        return answer if launcher.is_priced else replace(answer, cost_usd=0)
    except TimeoutError:
        raise EngineError(failures.too_slow(round(seconds))) from None
    except EngineError:
        raise
    except Exception as error:  # the SDK raises plain Exception for some failures
        raise EngineError(failures.exited(process.describe_exit(error))) from error
    finally:
        await process.end(busy=busy)


async def _read_answer(process: ClaudeProcess) -> OneShot:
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
            return OneShot(text, tokens, cost, failure, input_tokens(message.model_usage or {}))
    raise EngineError(failures.exited(process.describe_exit(None)))
