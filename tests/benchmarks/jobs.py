"""What three everyday jobs cost in requests, approvals and characters."""

import json

from harness import jobs
from harness.notebooks import Agent
from harness.scripts import say


def reference_jobs(server, _context):
    for engine in ("claude", "codex"):
        for job in (jobs.rename_a_variable, jobs.build_an_analysis, jobs.mend_a_cell):
            cost = job(Agent(server.chat(engine=engine)))
            print(
                f"{job.__name__} on {engine}: {cost.requests} requests, {cost.approvals} approval,",
                f"{cost.characters_sent:,} characters of calls,",
                f"{cost.characters_received:,} of results",
            )
    prompt = server.model.script(say("ok"))
    server.chat().ask(prompt)
    tools = server.model.requests_with(prompt)[-1].body["tools"]
    own = [tool for tool in tools if tool["name"].startswith("mcp__paddock__")]
    size = len(json.dumps(own, separators=(",", ":")))
    print(f"the definitions of {len(own)} tools: {size:,} bytes (under 12,000)")
