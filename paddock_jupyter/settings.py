"""The settings of `PaddockApp`. Their page in the docs says more of each."""

import os
from pathlib import Path

from jupyter_core.paths import jupyter_data_dir
from traitlets import Bool, Dict, Enum, Float, Int, List, Unicode, default
from traitlets.config import Configurable

from paddock_jupyter.storage.layout import DataFolder

_ENGINES = ["claude", "codex"]
_ACCESS = ["edit", "guided", "plan"]


class PaddockSettings(Configurable):
    storage_dir = Unicode(
        config=True,
        help="The folder that holds the chats. By default, `paddock` in Jupyter's data folder.",
    )
    claude_path = Unicode(
        "",
        config=True,
        help="The Claude Code program. By default, the one that comes with claude-agent-sdk.",
    )
    codex_path = Unicode(
        "", config=True, help="The Codex program. By default, the one in the extra `codex`."
    )
    codex_sandbox = Bool(
        True, config=True, help="Whether Codex needs its sandbox. Without it, commands still ask."
    )
    connection_seconds = Float(
        30, min=0, config=True, help="How long an agent's MCP server may take to list its tools."
    )
    speech_model = Unicode(
        "base",
        config=True,
        help="For dictation: a size of Whisper, a repository on Hugging Face, or a folder.",
    )
    allowed_engines = List(
        Enum(_ENGINES), _ENGINES, minlen=1, config=True, help="The first is the default."
    )
    allowed_access = List(
        Enum(_ACCESS), _ACCESS, minlen=1, config=True, help="The first is the default."
    )
    allowed_models = Dict(
        List(Unicode(), minlen=1),
        key_trait=Enum(_ENGINES),
        config=True,
        help="By engine, the only models that chats may use. The first is the default.",
    )
    default_models = Dict(
        Unicode(),
        key_trait=Enum(_ENGINES),
        config=True,
        help="By engine, the default model, where any is allowed.",
    )
    allow_dont_ask = Bool(
        True, config=True, help="Whether a chat may be set to run commands without asking."
    )
    chat_input_tokens = Int(
        25_000_000, min=0, config=True, help="After each so many, a chat pauses. 0 is no limit."
    )
    daily_cost_usd = Float(0, min=0, config=True, help="Past it, no turn starts. 0 is no limit.")
    daily_tokens = Int(0, min=0, config=True, help="The same in tokens, which Codex reports too.")
    turn_seconds = Int(0, min=0, config=True, help="The working time of a person's turn.")
    turn_output_bytes = Int(0, min=0, config=True, help="The text of a person's turn.")
    unattended_seconds = Int(600, min=0, config=True, help="The working time of any other turn.")
    unattended_output_bytes = Int(1_000_000, min=0, config=True, help="The text of any other turn.")
    lock_budgets = Bool(False, config=True, help="Whether routines are held to those two limits.")
    max_unattended_engines = Int(
        3, min=1, config=True, help="How many routines work at once, and how many children."
    )
    self_management = Bool(
        False, config=True, help="Whether a project's agent has tools for chats and routines."
    )
    serve_mcp = Bool(False, config=True, help="Whether outside MCP clients get those tools.")
    max_spawn_depth = Int(1, min=0, config=True, help="How many generations of children there are.")
    max_children = Int(20, min=0, config=True, help="How many active children a chat may have.")
    sweep = Bool(True, config=True, help="Whether the cheapest model keeps projects' notes.")
    sweep_seconds = Float(
        300, min=0, config=True, help="The least time between a project's sweeps."
    )
    generate_titles = Bool(
        True, config=True, help="Whether the cheapest model names each chat after its first turn."
    )
    max_message_bytes = Int(
        1_000_000, min=1, config=True, help="The size of the largest message, in bytes of UTF-8."
    )
    max_idle_engines = Int(
        3, min=0, config=True, help="How many idle engine processes are kept warm."
    )
    idle_engine_seconds = Float(
        600, min=0, config=True, help="How long an idle engine process is kept warm."
    )
    max_checkpoint_files = Int(
        120_000, min=1, config=True, help="A folder with more files than this gets no checkpoints."
    )
    max_checkpoint_bytes = Int(
        2_000_000_000, min=1, config=True, help="Nor does one whose files are larger in all."
    )
    checkpoint_days = Float(30, min=0, config=True, help="How long a turn can be rewound.")
    open_on_load = Bool(
        False, config=True, help="Whether the sidebar's panel opens each time that Lab loads."
    )
    demo = Bool(
        False,
        config=True,
        help="Makes the panel say that the replies are scripted. Set by `jupyter paddock demo`.",
    )

    @default("storage_dir")
    def _default_storage_dir(self) -> str:
        return str(Path(jupyter_data_dir(), "paddock"))


def data_folder(settings: PaddockSettings) -> DataFolder:
    return DataFolder(Path(os.path.realpath(Path(settings.storage_dir).expanduser())))
