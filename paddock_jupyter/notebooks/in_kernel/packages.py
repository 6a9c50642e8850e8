"""Reports and installs packages. The source of this module runs in the kernel's own Python.

It imports nothing of Paddock's, which that Python may lack, and it must run on Python 3.9.
"""

from __future__ import annotations

import importlib
import importlib.metadata
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile

# The most important come first, since a long list is cut.
_DATA_LIBRARIES = (
    *("pandas", "polars", "numpy", "pyarrow", "scipy", "matplotlib", "seaborn", "altair", "plotly"),
    *("scikit-learn", "statsmodels", "duckdb", "xarray", "torch", "tensorflow", "jax", "pyspark"),
)
_OUTPUT_CHARACTERS = 3000


def describe_versions() -> str:
    """This reads the libraries' metadata, and imports none of them."""
    found = []
    for name in _DATA_LIBRARIES:
        try:
            found.append(f"{name} {importlib.metadata.version(name)}")
        except importlib.metadata.PackageNotFoundError:
            continue
    libraries = ", ".join(found) or "none of the usual data libraries"
    return f"Python {platform.python_version()}, with {libraries}"


def install(packages: list[str], servers_uv: str | None) -> tuple[bool, str]:
    """Returns whether the packages were installed, and a report."""
    before = _installed_versions()
    installer = _find_installer(servers_uv, has_pip="pip" in before)
    if installer is None:
        return False, (
            "Nothing was installed: the kernel's environment has no pip, and uv was not found. "
            f"The user can add pip with `{sys.executable} -m ensurepip`, or install the packages "
            "with the tool that made the environment."
        )
    # In the notebook's folder, a file such as pip.py or uv.toml could change what is installed.
    with tempfile.TemporaryDirectory() as empty_folder:
        finished = subprocess.run(
            [*installer, "--", *packages],
            cwd=empty_folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            check=False,
        )
    if finished.returncode != 0:
        output = finished.stdout.decode(errors="replace")[-_OUTPUT_CHARACTERS:]
        return False, f"The installation into {sys.prefix} failed:\n{output}"
    importlib.invalidate_caches()
    return True, _describe_changes(before, _installed_versions())


def _find_installer(servers_uv: str | None, *, has_pip: bool) -> list[str] | None:
    if has_pip:
        options = ["--no-input", "--disable-pip-version-check"]
        return [sys.executable, "-m", "pip", "install", *options]
    for uv in (shutil.which("uv"), servers_uv):
        if uv and os.access(uv, os.X_OK):
            return [uv, "pip", "install", "--color", "never", "--python", sys.executable]
    return None


def _installed_versions() -> dict[str, str]:
    """Of two copies of a package, the one that Python would import counts."""
    versions: dict[str, str] = {}
    for distribution in importlib.metadata.distributions():
        metadata = distribution.metadata
        if "Name" in metadata and "Version" in metadata:
            versions.setdefault(metadata["Name"], metadata["Version"])
    return versions


def _describe_changes(before: dict[str, str], after: dict[str, str]) -> str:
    changed = sorted(name for name in after if after[name] != before.get(name))
    if not changed:
        return f"{sys.prefix} already had these packages, so nothing changed."
    listed = ", ".join(f"{name} {after[name]}" for name in changed)
    report = f"Installed into {sys.prefix}: {listed}."
    outdated = [name for name in changed if name in before and _is_imported(name)]
    if outdated:
        return f"{report} Until it restarts, the kernel keeps the old {', '.join(outdated)}."
    return f"{report} No restart is needed."


def _is_imported(name: str) -> bool:
    files = importlib.metadata.files(name) or []
    modules = {file.parts[0].partition(".")[0] for file in files}
    modules.add(re.sub(r"\W", "_", name.lower()))
    return not modules.isdisjoint(sys.modules)
