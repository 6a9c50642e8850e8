"""The kernels that are installed, and which of them a notebook gets."""

import asyncio
import re
import shutil
import sys
from dataclasses import dataclass
from typing import Any

from paddock_jupyter.notebooks.errors import NotebookError

# For a notebook that does not state its language, the name of its kernel often tells.
_LANGUAGES_BY_NAME = {
    r"python|-py$": "python",
    r"^julia": "julia",
    r"^i?r$|^ir\d|-r$": "r",
    r"^bash$": "bash",
}
# Jupyter starts a kernel whose command is one of these with the server's own Python.
_SERVERS_PYTHON = ("python", "python3", f"python3.{sys.version_info.minor}")
_PLAIN_IPYKERNEL = re.compile(r"(-X ?\S+ )*-m ipykernel(_launcher)? ")


@dataclass(frozen=True)
class KernelSpec:
    name: str
    display_name: str
    language: str
    # The kernel's Python. It is None if a wrapper starts the kernel, perhaps on another machine.
    python: str | None
    env: dict[str, str]

    @classmethod
    def of(cls, name: str, spec: dict[str, Any]) -> "KernelSpec":
        """Read the contents of a kernel.json. This blocks."""
        language, env = spec.get("language", ""), spec.get("env") or {}
        return cls(name, spec.get("display_name") or name, language, _python_of(spec), env)

    @property
    def label(self) -> str:
        return self.name if self.display_name == self.name else f"{self.name} “{self.display_name}”"

    @property
    def is_python(self) -> bool:
        return self.language.lower() == "python"

    def as_metadata(self) -> dict[str, str]:
        """The `kernelspec` for a notebook's metadata."""
        return {"name": self.name, "display_name": self.display_name, "language": self.language}


class KernelSpecs:
    def __init__(self, kernel_manager: Any) -> None:
        self._manager = kernel_manager

    @property
    def default_name(self) -> str:
        return str(self._manager.default_kernel_name)

    async def installed(self) -> list[KernelSpec]:
        """The default comes first, and the others follow by name."""

        def read() -> list[KernelSpec]:
            found = self._manager.kernel_spec_manager.get_all_specs()
            return [KernelSpec.of(name, entry["spec"]) for name, entry in found.items()]

        specs = await asyncio.to_thread(read)
        return sorted(specs, key=lambda spec: (spec.name != self.default_name, spec.name))

    async def named(self, name: str | None) -> KernelSpec:
        """The kernel with exactly this name. None means the server's default."""
        name = name or self.default_name
        installed = await self.installed()
        if spec := _with_name(installed, name):
            return spec
        raise _not_installed(name, installed)

    async def for_notebook(self, name: str | None, language: str | None) -> KernelSpec:
        """The kernel that a notebook with this metadata gets.

        Like Lab, this takes the named kernel or else the only one for the language. Where Lab would
        ask the user, it prefers the default kernel, but never takes one for another language.
        """
        installed = await self.installed()
        if name and (spec := _with_name(installed, name)):
            return spec
        language = language or _guess_language(name or "")
        for spec in installed:
            if not language or spec.language.lower() == language.lower():
                return spec
        raise _not_installed(name or language or self.default_name, installed)


def _with_name(specs: list[KernelSpec], name: str) -> KernelSpec | None:
    return next((spec for spec in specs if spec.name.lower() == name.lower()), None)


def _guess_language(name: str) -> str | None:
    for pattern, language in _LANGUAGES_BY_NAME.items():
        if re.search(pattern, name.lower()):
            return language
    return None


def _not_installed(name: str, installed: list[KernelSpec]) -> NotebookError:
    names = ", ".join(spec.name for spec in installed)
    return NotebookError(
        f"The kernel “{name[:100]}” is not installed. These are: {names}. The user can install "
        "it, or kernel_choose can give a notebook one of these."
    )


def _python_of(spec: dict[str, Any]) -> str | None:
    program, *arguments = spec.get("argv") or [""]
    provisioner = (spec.get("metadata") or {}).get("kernel_provisioner") or {}
    is_local = provisioner.get("provisioner_name", "local-provisioner") == "local-provisioner"
    is_python = re.search(r"(^|[/\\])python[\d.]*(\.exe)?$", program)
    if not (is_local and is_python and _PLAIN_IPYKERNEL.match(" ".join(arguments))):
        return None
    return sys.executable if program in _SERVERS_PYTHON else shutil.which(program)
