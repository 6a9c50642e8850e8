"""Kernels in environments other than the server's, and a package to install into them."""

import shutil
import sys
import sysconfig
import venv
import zipfile
from contextlib import contextmanager
from pathlib import Path

from harness.server import write_json

# scripts/setup builds it, with only ipykernel and pandas.
OTHER_ENVIRONMENT = Path(sys.prefix, "other-kernel")
LAUNCHERS = {"python": "ipykernel_launcher", "bash": "bash_kernel"}


def site_packages(environment):
    return Path(sysconfig.get_path("purelib", vars={"base": str(environment)}))


def new_environment(folder, *, with_pip=False):
    """Returns the Python of a throw-away environment that borrows the other one's packages."""
    assert (OTHER_ENVIRONMENT / "installed").exists(), "Run scripts/setup test."
    venv.create(folder, symlinks=True)
    (site_packages(folder) / "borrowed.pth").write_text(str(site_packages(OTHER_ENVIRONMENT)))
    if with_pip:
        servers = site_packages(sys.prefix)
        for part in [servers / "pip", *servers.glob("pip-*.dist-info")]:
            (site_packages(folder) / part.name).symlink_to(part)
    return folder / "bin/python"


@contextmanager
def installed_kernel(server, name, *program, language="python", env=None):
    """`program` is the kernel's Python, after any wrapper that starts it."""
    folder = server.data.with_name("kernels") / name
    argv = [*map(str, program), "-m", LAUNCHERS[language], "-f", "{connection_file}"]
    spec = {"argv": argv, "language": language, "env": env or {}}
    write_json(folder / "kernel.json", spec | {"display_name": name.title()})
    try:
        yield
    finally:
        shutil.rmtree(folder)


def make_wheel(folder, name, version):
    """Its one module has the same name, and holds `VERSION`."""
    info = f"{name}-{version}.dist-info"
    files = {
        f"{name}.py": f"VERSION = {version!r}\n",
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n",
        f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    }
    files[f"{info}/RECORD"] = "".join(f"{path},,\n" for path in [*files, f"{info}/RECORD"])
    wheel = folder / f"{name}-{version}-py3-none-any.whl"
    with zipfile.ZipFile(wheel, "w") as archive:
        for path, text in files.items():
            archive.writestr(path, text)
    return wheel


def only_from(folder):
    """The variables that make pip and uv install from this folder, and never from the network."""
    pip = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(folder)}
    return pip | {"UV_OFFLINE": "1", "UV_FIND_LINKS": str(folder)}
