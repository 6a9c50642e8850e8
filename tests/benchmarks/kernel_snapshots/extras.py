"""A kernel that can import the dependency group `snapshot-benchmarks`, which is installed apart."""

import sys
import venv
from pathlib import Path

from harness.environments import installed_kernel, site_packages

EXTRAS = Path(sys.prefix, "snapshot-benchmarks")
KERNEL = "with-extras"


def kernel_with_extras(server):
    """Use it in `with`. The kernel's name is `KERNEL`.

    PYTHONPATH would not do, since Kishu brings old copies of modules of the standard library.
    """
    assert EXTRAS.exists(), "Run scripts/benchmark, which installs the peers."
    environment = server.home / KERNEL
    venv.create(environment, symlinks=True)
    borrowed = f"{site_packages(sys.prefix)}\n{site_packages(EXTRAS)}\n"
    (site_packages(environment) / "borrowed.pth").write_text(borrowed)
    return installed_kernel(server, KERNEL, environment / "bin/python")
