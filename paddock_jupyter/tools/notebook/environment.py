"""The tools that choose a notebook's kernel and install packages for it."""

import asyncio
import os
import re
import shlex
import sys
from dataclasses import replace
from pathlib import Path

from pydantic import Field

from paddock_jupyter.access.calls import PreparedCall
from paddock_jupyter.engines.interface import ToolReply
from paddock_jupyter.notebooks.errors import NotebookError
from paddock_jupyter.notebooks.kernels import environment
from paddock_jupyter.notebooks.kernels.specs import KernelSpec
from paddock_jupyter.protocol.notebooks import SetKernel
from paddock_jupyter.tools.notebook.base import NotebookCall, NotebookContext, NotebookTool

# Finding a kernel's versions starts a process, so a long list gives only names for the rest.
_MAX_KERNELS_WITH_VERSIONS = 12
_VERSION = r" *(===?|[<>]=?|[~!]=) *[\w.*+!-]+"
_REQUIREMENT = re.compile(rf"[A-Za-z0-9][\w.-]*(\[[\w., -]+\])?({_VERSION}( *,{_VERSION})*)?", re.A)


class KernelChoose(NotebookTool):
    """List the installed kernels with their library versions, or with `name`, switch the notebook
    to that kernel. Switching asks the user, and loses the variables.
    """

    tool_name = "kernel_choose"
    tool_kind = "run"
    tool_title = "Choose the kernel of"

    name: str | None = None

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        if not self.name:
            return replace(prepared, kind="read")
        spec = await context.notebooks.kernels.specs.named(self.name)
        warning = (
            f"This switches the notebook to the kernel {spec.label}. If it has another kernel "
            "now, its variables are lost and any running cell is stopped."
        )
        return replace(prepared, also_edits=True, warning=warning, asks_every_time=True)

    def finishes_despite_stop(self, call: NotebookCall) -> bool:
        return bool(self.name)

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        if not self.name:
            return ToolReply(await _list_kernels(call, context))
        document, kernels = call.document, context.notebooks.kernels
        spec = await kernels.specs.named(self.name)
        # This also fails early, with the old kernel untouched, if the notebook is read-only.
        await document.save()
        await context.save_variables_before_ending(call)
        async with kernels.switching(document.location, spec) as switch:
            change = SetKernel(
                kernel_id=switch.kernel_id,
                kernelspec=spec.as_metadata(),
                language_info=switch.language_info,
            )
            await document.change(lambda _: change)
        if switch.is_new:
            return ToolReply(f"The notebook now has the kernel {spec.label}, with no variables.")
        return ToolReply(f"The notebook already ran on {spec.label}, and keeps its variables.")


class KernelInstall(NotebookTool):
    """Install Python packages into the environment of the notebook's kernel. It asks the user."""

    tool_name = "kernel_install"
    tool_kind = "run"
    tool_title = "Install packages for"

    packages: list[str] = Field(
        min_length=1,
        max_length=50,
        description="Such as polars, pandas>=2.2 or a .whl file's path.",
    )

    async def prepare(self, call: PreparedCall, context: NotebookContext) -> NotebookCall:
        prepared = await super().prepare(call, context)
        requirements = self._requirements(context)
        try:
            spec = await _python_kernel_of(prepared, context)
        except NotebookError:
            # The call can only report this error, which it may do if it may read the notebook.
            return replace(prepared, kind="read")
        code = (_as_shown(requirements),)
        return replace(prepared, code=code, warning=_where(spec), asks_every_time=True)

    async def carry_out(self, call: NotebookCall, context: NotebookContext) -> ToolReply:
        notebooks, document = context.notebooks, call.document
        requirements = self._requirements(context)
        spec = await _python_kernel_of(call, context)
        if (call.code, call.warning) != ((_as_shown(requirements),), _where(spec)):
            raise NotebookError(
                "The kernel changed meanwhile, so nothing was installed. Call this again."
            )
        channel = await notebooks.kernels.connect_or_start(document.location, spec.name)
        report = await environment.install(notebooks.runs, channel, requirements)
        notebooks.environment_notes.forget(document)
        return ToolReply(report)

    def _requirements(self, context: NotebookContext) -> list[str]:
        return [_requirement(package.strip(), context.folder) for package in self.packages]


def _requirement(package: str, folder: Path) -> str:
    """What the installer is given. It can never be an option."""
    if package.endswith(".whl") and package.isprintable() and "://" not in package:
        return os.path.normpath(folder / package)
    if _REQUIREMENT.fullmatch(package):
        return package
    raise NotebookError(
        f"“{package[:100]}” is not a package. Give a name, with a version if needed, or the path "
        "of a .whl file. Options and addresses are not accepted."
    )


def _as_shown(requirements: list[str]) -> str:
    return shlex.join(["pip", "install", *requirements])


def _where(spec: KernelSpec) -> str:
    place = f"the environment of the kernel {spec.label}"
    if spec.python:
        place += f", whose Python is {spec.python}"
    shared = " Jupyter itself runs there too." if spec.python == sys.executable else ""
    return (
        f"This installs these packages, and those that they need, into {place}.{shared} "
        "A rewind does not undo it."
    )


async def _kernel_of(call: NotebookCall, context: NotebookContext) -> KernelSpec:
    """The kernel that the notebook has, or would get."""
    kernels = context.notebooks.kernels
    if running := await kernels.running(call.document.location):
        return await kernels.specs.named(running.name)
    notebook = await call.document.read()
    return await kernels.specs.for_notebook(notebook.kernel_name, notebook.language)


async def _python_kernel_of(call: NotebookCall, context: NotebookContext) -> KernelSpec:
    spec = await _kernel_of(call, context)
    if not spec.is_python:
        raise NotebookError(
            f"This installs only Python packages, and the kernel's language is {spec.language}. "
            "Run that language's own installer with kernel_run."
        )
    return spec


async def _list_kernels(call: NotebookCall, context: NotebookContext) -> str:
    specs = context.notebooks.kernels.specs
    installed = await specs.installed()
    try:
        own = await _kernel_of(call, context)
    except NotebookError:
        # The list also helps to choose a kernel for a notebook that is still to be created.
        own = None
    described = installed[:_MAX_KERNELS_WITH_VERSIONS]
    asking = (environment.versions_on_disk(spec, context.folder) for spec in described)
    found = await asyncio.gather(*asking)
    versions = {spec.name: text for spec, text in zip(described, found, strict=True)}
    lines = ["The installed kernels are:"]
    for spec in installed:
        label = spec.label
        if spec.name == specs.default_name:
            label += ", the default"
        if spec == own:
            label += ", this notebook's"
        lines.append(f"{label}: {versions.get(spec.name) or spec.language}")
    return "\n".join(lines)
