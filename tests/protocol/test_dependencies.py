"""Every package that the code imports is declared in pyproject.toml."""

import ast
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
REQUIRED = PYPROJECT["project"]["dependencies"]
EXTRAS = PYPROJECT["project"]["optional-dependencies"]
# The only folder that may import the packages of each extra.
EXTRA_FOLDERS = {
    "charts": "paddock_jupyter/notebooks/charts",
    "codex": "paddock_jupyter/engines/codex",
    "voice": "paddock_jupyter/speech",
}


def imported_modules(file):
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name.partition(".")[0] for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.level == 0:
            yield node.module.partition(".")[0]


def undeclared_imports(files, requirements, own_modules=()):
    declared = {canonicalize_name(Requirement(line).name) for line in requirements}
    allowed = {"paddock_jupyter", *own_modules, *sys.stdlib_module_names}
    for module, distributions in packages_distributions().items():
        if declared & {canonicalize_name(name) for name in distributions}:
            allowed.add(module)
    return [
        f"{file} imports {module}"
        for file in files
        for module in imported_modules(file)
        if module not in allowed
    ]


def test_the_package_declares_what_it_imports():
    files = set(ROOT.glob("paddock_jupyter/**/*.py"))
    for extra, folder in EXTRA_FOLDERS.items():
        files_of_extra = set(ROOT.glob(f"{folder}/**/*.py"))
        assert undeclared_imports(files_of_extra, REQUIRED + EXTRAS[extra]) == []
        files -= files_of_extra
    # Jupytext is used only where the user has installed it, and the tests install it apart.
    pairing = ROOT / "paddock_jupyter/notebooks/documents/pairing.py"
    assert undeclared_imports([pairing], REQUIRED, own_modules=["jupytext"]) == []
    assert undeclared_imports(files - {pairing}, REQUIRED) == []


def test_the_tests_and_scripts_declare_what_they_import():
    files = [*ROOT.glob("tests/**/*.py"), *ROOT.glob("scripts/*.py")]
    requirements = [
        line for line in PYPROJECT["dependency-groups"]["test"] if isinstance(line, str)
    ]
    for lines in [REQUIRED, *EXTRAS.values()]:
        requirements += lines
    # The benchmarks import each other as scripts do, by the file's name.
    paths = [*ROOT.glob("tests/*"), *ROOT.glob("tests/benchmarks/**/*")]
    own_modules = [path.stem for path in paths]
    # These are installed apart, for the staleness experiment and for the trial of a local model.
    assert undeclared_imports(files, requirements, [*own_modules, "ipyflow", "gguf"]) == []


def test_a_package_that_only_comes_with_another_is_not_declared(tmp_path):
    file = tmp_path / "module.py"
    file.write_text("import json, jupyter_server\ndef later():\n    from tornado import web\n")
    assert undeclared_imports([file], ["Jupyter_Server>=2"]) == [f"{file} imports tornado"]
