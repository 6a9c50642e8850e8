"""The settings of `PaddockApp`. docs/settings.md says more about each."""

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
    model_server_url = Unicode(
        "",
        config=True,
        help="The address of a local or self-hosted server that Claude Code uses instead of "
        "Anthropic's service.",
    )
    model_server_models = List(
        Unicode(), config=True, help="The names of that server's models. The first is the default."
    )
    model_server_small_model = Unicode(
        "",
        config=True,
        help="That server's model for titles, notes and completion. By default, the first model.",
    )
    model_server_context_window = Int(
        128_000, min=1, config=True, help="How many tokens that server accepts in one request."
    )
    codex_path = Unicode(
        "", config=True, help="The Codex program. By default, the one from paddock-jupyter[codex]."
    )
    codex_sandbox = Bool(
        True,
        config=True,
        help="Whether Codex runs in its sandbox. Commands ask for approval either way.",
    )
    connection_seconds = Float(
        30,
        min=0,
        config=True,
        help="How many seconds an agent's MCP server may take to list its tools.",
    )
    speech_model = Unicode(
        "base",
        config=True,
        help="The dictation model: a Whisper size, a repository on Hugging Face, or a folder.",
    )
    allowed_engines = List(
        Enum(_ENGINES),
        _ENGINES,
        minlen=1,
        config=True,
        help="The engines that chats may use. The first is the default.",
    )
    allowed_access = List(
        Enum(_ACCESS),
        _ACCESS,
        minlen=1,
        config=True,
        help="The access levels that chats may use. The first is the default.",
    )
    allowed_models = Dict(
        List(Unicode(), minlen=1),
        key_trait=Enum(_ENGINES),
        config=True,
        help="For each engine, the only models that chats may use. The first is the default.",
    )
    default_models = Dict(
        Unicode(),
        key_trait=Enum(_ENGINES),
        config=True,
        help="For each engine that `allowed_models` does not restrict, the default model.",
    )
    allow_dont_ask = Bool(
        True, config=True, help="Whether a chat may be set to run commands without asking."
    )
    chat_input_tokens = Int(
        25_000_000,
        min=0,
        config=True,
        help="How many input tokens a chat may use before it pauses to ask. 0 is no limit.",
    )
    daily_cost_usd = Float(
        0,
        min=0,
        config=True,
        help="The daily cap in US dollars, at list prices. Past it, no turn starts. "
        "Codex reports no cost, so it does not count. 0 is no limit.",
    )
    daily_tokens = Int(
        0,
        min=0,
        config=True,
        help="The daily cap in tokens, for both engines. Past it, no turn starts. 0 is no limit.",
    )
    turn_seconds = Int(
        0,
        min=0,
        config=True,
        help="How many seconds a turn that a person started may work. 0 is no limit.",
    )
    turn_output_bytes = Int(
        0,
        min=0,
        config=True,
        help="How many bytes a turn that a person started may output. 0 is no limit.",
    )
    unattended_seconds = Int(
        600,
        min=0,
        config=True,
        help="How many seconds an unattended turn, such as a routine's, may work. 0 is no limit.",
    )
    unattended_output_bytes = Int(
        1_000_000,
        min=0,
        config=True,
        help="How many bytes an unattended turn, such as a routine's, may output. 0 is no limit.",
    )
    lock_budgets = Bool(
        False,
        config=True,
        help="Whether routines are forbidden to raise their limits above `unattended_seconds` "
        "and `unattended_output_bytes`.",
    )
    max_unattended_engines = Int(
        3,
        min=1,
        config=True,
        help="How many routines may work at once, and how many child chats of each generation.",
    )
    self_management = Bool(
        False,
        config=True,
        help="Whether a project's agent gets the tools that manage chats and routines.",
    )
    serve_mcp = Bool(
        False,
        config=True,
        help="Whether outside MCP clients may use the tools that manage chats and routines.",
    )
    max_spawn_depth = Int(
        1, min=0, config=True, help="How many generations of child chats a chat may have."
    )
    max_children = Int(20, min=0, config=True, help="How many active child chats a chat may have.")
    max_variants = Int(
        4,
        min=0,
        config=True,
        help="How many variants there may be at once, each with its kernel. 0 turns them off.",
    )
    sweep = Bool(
        True,
        config=True,
        help="Whether the cheapest model keeps each project's overview and changelog up to date.",
    )
    sweep_seconds = Float(
        300,
        min=0,
        config=True,
        help="The fewest seconds between two automatic updates of a project's notes.",
    )
    generate_titles = Bool(
        True, config=True, help="Whether the cheapest model names each chat after its first turn."
    )
    edit_here = Bool(
        True, config=True, help="Whether users may ask for an edit from inside a cell."
    )
    inline_completion = Bool(
        True, config=True, help="Whether users may turn on Paddock's inline completion."
    )
    cell_help_seconds = Float(
        60,
        min=0.1,
        config=True,
        help="How many seconds Edit here and completion wait for the model's next words.",
    )
    max_message_bytes = Int(
        1_000_000, min=1, config=True, help="The size of the largest message, in bytes of UTF-8."
    )
    max_idle_engines = Int(
        3, min=0, config=True, help="How many idle engine processes are kept warm."
    )
    idle_engine_seconds = Float(
        600, min=0, config=True, help="How many seconds an idle engine process is kept warm."
    )
    max_checkpoint_files = Int(
        120_000, min=1, config=True, help="A folder with more files than this gets no checkpoints."
    )
    max_checkpoint_bytes = Int(
        2_000_000_000,
        min=1,
        config=True,
        help="A folder whose files total more bytes than this gets no checkpoints.",
    )
    checkpoint_store_bytes = Int(
        4_000_000_000,
        min=1,
        config=True,
        help="The disk space for all checkpoints and kernel snapshots together. Past it, the "
        "oldest are deleted.",
    )
    kernel_snapshots = Bool(
        True,
        config=True,
        help="Whether a kernel's variables are saved around each turn that runs code in it.",
    )
    max_snapshot_bytes = Int(
        1_500_000_000,
        min=1,
        config=True,
        help="The disk space for one snapshot of a kernel. Past it, the largest variables are "
        "left out.",
    )
    snapshot_seconds = Float(
        20,
        min=0.1,
        config=True,
        help="How long a variable may hang before a snapshot leaves it out, and how long a "
        "snapshot may hold up a kernel that cannot fork.",
    )
    checkpoint_days = Float(
        30, min=0, config=True, help="For how many days a turn's changes to files can be rewound."
    )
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
