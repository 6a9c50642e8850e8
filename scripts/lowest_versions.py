"""Prints each dependency of the package, pinned to the lower bound that pyproject.toml gives it.

A resolver that is asked for the lowest versions silently takes a higher one when another package
needs it. With exact pins, such a false bound stops the installation instead.
"""

import tomllib
from pathlib import Path

from packaging.requirements import Requirement

PYPROJECT = Path(__file__).parents[1] / "pyproject.toml"


def lowest_pin(requirement: Requirement) -> str:
    for clause in requirement.specifier:
        if clause.operator in (">=", "=="):
            return f"{requirement.name}=={clause.version}"
    raise SystemExit(f"Give {requirement.name} a lower bound in pyproject.toml.")


def main() -> None:
    project = tomllib.loads(PYPROJECT.read_text(encoding="utf-8"))["project"]
    for dependencies in [project["dependencies"], *project["optional-dependencies"].values()]:
        for dependency in dependencies:
            print(lowest_pin(Requirement(dependency)))


if __name__ == "__main__":
    main()
