"""The floor: for each prompt on standard input, prints the SDK's milliseconds to a first token."""

import asyncio
import sys
import time

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, StreamEvent


async def main():
    preset = {"type": "preset", "preset": "claude_code"}
    options = ClaudeAgentOptions(system_prompt=preset, include_partial_messages=True)
    async with ClaudeSDKClient(options) as client:
        while prompt := await asyncio.to_thread(sys.stdin.readline):
            began, first = time.perf_counter(), None
            await client.query(prompt)
            async for message in client.receive_response():
                if isinstance(message, StreamEvent) and "text" in message.event.get("delta", {}):
                    first = first or time.perf_counter()
            print((first - began) * 1000, flush=True)


asyncio.run(main())
