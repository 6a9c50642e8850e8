"""The parts of the server that every chat's runner uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from paddock_jupyter.access.budgets import Budgets
from paddock_jupyter.agents.catalog import Agents
from paddock_jupyter.chats.attachments import Attachments
from paddock_jupyter.chats.log import ChatLog
from paddock_jupyter.checkpoints.service import Checkpoints
from paddock_jupyter.engines.registry import Engines
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.projects.catalog import Projects
from paddock_jupyter.projects.notes import Notes
from paddock_jupyter.protocol.resources import ServerOptions
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.variant_files import VariantFiles
from paddock_jupyter.turns.slots import Slots
from paddock_jupyter.turns.toolbox import Toolbox


@dataclass(frozen=True, kw_only=True)
class Dependencies:
    agents: Agents
    attachments: Attachments
    budgets: Budgets
    checkpoints: Checkpoints
    engines: Engines
    evidence: Evidence
    log: ChatLog
    notebooks: Notebooks
    notes: Notes
    options: ServerOptions
    # The folders that hold Paddock's data and the user's keys.
    private_paths: Sequence[Path]
    projects: Projects
    results: Results
    slots: Slots
    snapshots: Snapshots
    toolbox: Toolbox
    variant_files: VariantFiles
