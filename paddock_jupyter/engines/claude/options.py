"""How Claude Code is started."""

import json
import os
from dataclasses import dataclass, replace
from pathlib import Path

from claude_agent_sdk import ClaudeAgentOptions

from paddock_jupyter.engines.claude.folder_settings import plain_instructions
from paddock_jupyter.engines.claude.tool_calls import names_of
from paddock_jupyter.engines.environment import blanked_secrets
from paddock_jupyter.engines.processes import TAG_VARIABLE
from paddock_jupyter.engines.seam import SessionSpec

# The default of 1 MB is less than one image, and a longer line ends the reader.
_LINE_CHARACTERS = 64 << 20

_DISALLOWED_TOOLS = [
    # They would change the chat's access or folder behind the policy's back.
    "EnterPlanMode",
    "ExitPlanMode",
    "EnterWorktree",
    "ExitWorktree",
    # They promise work at a later time, and an idle process is not kept.
    "CronCreate",
    "CronDelete",
    "CronList",
    "ScheduleWakeup",
    "Monitor",
    "Workflow",
]

_SETTING = (
    "You are working in JupyterLab, through a chat panel that shows Markdown with tables and "
    "LaTeX maths. The user may have to approve each shell command, so read and search files "
    "with Read, Glob and Grep rather than the shell."
)


@dataclass(frozen=True)
class Launcher:
    program: Path
    memory: Path
    jupyter_token: str

    def for_status(self, tag: str) -> ClaudeAgentOptions:
        """A process that reports the sign-in and the models, and runs nothing."""
        return replace(
            self._common(tag),
            cwd=self.memory.parent,
            setting_sources=["user"],
            strict_mcp_config=True,
            settings='{"disableAllHooks": true}',
        )

    def for_aside(self, tag: str, instructions: str) -> ClaudeAgentOptions:
        """The user's settings still load, since the sign-in may be among them."""
        options = self.for_status(tag)
        return replace(
            options,
            model="haiku",
            tools=[],
            max_turns=1,
            system_prompt=instructions,
            verbatim_prompts=True,
            extra_args={"no-session-persistence": None},
            env={
                **options.env,
                "CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1",
                "CLAUDE_CODE_MAX_RETRIES": "1",
            },
        )

    def for_chat(self, spec: SessionSpec, transcript: Path) -> ClaudeAgentOptions:
        """Blocks."""
        instructions = "" if spec.trusted else plain_instructions(spec.folder)
        # Or it may compact at 40% of the window that it reports, long before the meter warns.
        settings: dict[str, object] = {"autoCompactWindow": 1_000_000}
        if spec.models:
            settings["availableModels"] = spec.models
        return replace(
            self._common(spec.tag),
            cwd=spec.folder,
            resume=str(transcript),
            system_prompt={
                "type": "preset",
                "preset": "claude_code",
                "append": f"{_SETTING}\n\n{spec.instructions}\n\n{instructions}".strip(),
                "snapshot": False,
            },
            setting_sources=["user", "project", "local"] if spec.trusted else ["user"],
            # Whatever mode the user's settings name, questions of access come to us.
            permission_mode="default",
            settings=json.dumps(settings),
            disallowed_tools=[*_DISALLOWED_TOOLS, *names_of(spec.withheld)],
            include_partial_messages=True,
            forward_subagent_text=True,
            extra_args={
                **_connections(spec, transcript.with_name("connections.json")),
                # These two exist only when named. The policy's hook still overrules the rule.
                "allowedTools": "Glob,Grep",
                "thinking-display": "summarized",
            },
        )

    def _common(self, tag: str) -> ClaudeAgentOptions:
        return ClaudeAgentOptions(
            cli_path=self.program,
            max_buffer_size=_LINE_CHARACTERS,
            env={
                **blanked_secrets(os.environ, self.jupyter_token),
                TAG_VARIABLE: tag,
                "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
            },
        )


def _connections(spec: SessionSpec, file: Path) -> dict[str, str]:
    """In a file, since every user of the machine can read a command line."""
    servers = {
        one.name: {"type": "http", "url": one.url, "headers": one.secrets}
        if one.url
        else {"command": one.command, "args": one.args, "env": one.secrets}
        for one in spec.connections
    }
    if not servers:
        return {}
    file.touch(mode=0o600)
    file.write_text(json.dumps({"mcpServers": servers}), encoding="utf-8")
    return {"mcp-config": str(file)}
