"""The families of tools, and which agents get each."""

from functools import partial

from paddock_jupyter.history.variants.service import Variants
from paddock_jupyter.notebooks.marks import Marks
from paddock_jupyter.notebooks.service import Notebooks
from paddock_jupyter.results.evidence.service import Evidence
from paddock_jupyter.results.service import Results
from paddock_jupyter.snapshots.service import Snapshots
from paddock_jupyter.storage.notebook_tables import NotebookTables
from paddock_jupyter.storage.variant_files import VariantFiles
from paddock_jupyter.tools import chats, findings, notebook, plan, routines, variants
from paddock_jupyter.tools.children import Children
from paddock_jupyter.tools.management import ManagementContext
from paddock_jupyter.tools.notebook.base import NotebookContext
from paddock_jupyter.tools.registry import ToolFamily, find_tools

# Found at import, which happens off Jupyter's event loop.
NOTEBOOK_TOOLS = find_tools(notebook)
VARIANT_TOOLS = find_tools(variants)
MANAGEMENT_TOOLS = find_tools(chats, routines)
REVIEWER_TOOLS = find_tools(findings)


def plan_family() -> ToolFamily:
    return ToolFamily(tools=find_tools(plan), context=lambda _chat, _folder: None)


def reviewer_family() -> ToolFamily:
    return ToolFamily(
        tools=REVIEWER_TOOLS,
        context=lambda _chat, _folder: None,
        instructions=findings.INSTRUCTIONS,
        for_reviewers=True,
    )


def notebook_family(
    notebooks: Notebooks,
    tables: NotebookTables,
    marks: Marks,
    results: Results,
    evidence: Evidence,
    variant_files: VariantFiles,
    snapshots: Snapshots,
) -> ToolFamily:
    return ToolFamily(
        tools=NOTEBOOK_TOOLS,
        context=partial(
            NotebookContext, notebooks, tables, marks, results, evidence, variant_files, snapshots
        ),
        group="notebooks",
        instructions=notebook.INSTRUCTIONS,
    )


def variant_family(service: Variants, notebooks: Notebooks, children: Children) -> ToolFamily:
    return ToolFamily(
        tools=VARIANT_TOOLS,
        context=partial(variants.VariantContext, service, notebooks.documents, children),
        group="notebooks",
        for_scratch_chats=False,
    )


def management_family(context: ManagementContext) -> ToolFamily:
    return ToolFamily(
        tools=MANAGEMENT_TOOLS,
        context=context.for_chat,
        group="chats",
        instructions=chats.INSTRUCTIONS,
        for_scratch_chats=False,
    )
