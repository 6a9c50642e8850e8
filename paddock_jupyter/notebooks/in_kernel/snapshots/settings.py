"""The state outside variables that cells commonly change: random generators and settings.

Each is read only if its library is loaded. The server knows them by the keys of `SETTINGS`.
"""

from __future__ import annotations

import importlib
import os
import site
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

# These belong to the kernel's connection with its front end.
_OWN_RC_PARAMS = ("backend", "interactive")
# seaborn's themes give these letters other colours.
_COLOUR_LETTERS = "bgrcmyk"
_VERSION = "__version__"


class Setting(NamedTuple):
    module: str
    read: Callable[[Any], Any]
    write: Callable[[Any, Any], object]


def read_all() -> dict[str, Any]:
    found = {}
    for name, setting in SETTINGS.items():
        if module := sys.modules.get(setting.module):
            with suppress(Exception):
                found[name] = setting.read(module)
    return found


def write(name: str, value: Any) -> None:
    setting = SETTINGS[name]
    setting.write(importlib.import_module(setting.module), value)


def _read_path(_: Any) -> dict[str, Any]:
    return {"path": list(sys.path), "installed_in": _installation_folders()}


def _write_path(_: Any, saved: dict[str, Any]) -> None:
    """A kernel in another environment keeps its own libraries, and gains only the other folders."""
    if saved["installed_in"] == _installation_folders():
        sys.path[:] = saved["path"]
        return
    for entry in saved["path"]:
        is_installed = any(Path(entry).is_relative_to(one) for one in saved["installed_in"])
        if not is_installed and entry not in sys.path:
            sys.path.append(entry)


def _installation_folders() -> list[str]:
    return [sys.prefix, sys.base_prefix, site.getusersitepackages()]


def _write_warnings(module: Any, filters: list[Any]) -> None:
    """Filters that libraries have added since are kept, after the saved ones."""
    module.filters[:] = [*filters, *(one for one in module.filters if one not in filters)]


def _write_numpy(numpy: Any, saved: dict[str, Any]) -> None:
    numpy.set_printoptions(**saved["printing"])
    numpy.seterr(**saved["errors"])


def _pandas_options(group: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name in dir(group):
        value = getattr(group, name)
        if type(value) is type(group):
            yield from _pandas_options(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _read_pandas(pandas: Any) -> dict[str, Any]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return {**dict(_pandas_options(pandas.options)), _VERSION: pandas.__version__}


def _write_pandas(pandas: Any, options: dict[str, Any]) -> None:
    """Another version has other defaults for how tables behave, and those must stay."""
    now = _read_pandas(pandas)
    prefix = "" if options.get(_VERSION) == now[_VERSION] else "display."
    for name in options.keys() & now.keys():
        if name.startswith(prefix) and options[name] != now[name]:
            pandas.set_option(name, options[name])


def _read_matplotlib(matplotlib: Any) -> dict[str, Any]:
    parameters, colours = matplotlib.rcParams, matplotlib.colors.get_named_colors_mapping()
    return {
        "parameters": {key: parameters[key] for key in parameters if key not in _OWN_RC_PARAMS},
        "colours": {letter: colours[letter] for letter in _COLOUR_LETTERS},
    }


def _write_matplotlib(matplotlib: Any, saved: dict[str, Any]) -> None:
    matplotlib.rcParams.update(saved["parameters"])
    for letter, colour in saved["colours"].items():
        matplotlib.colors.get_named_colors_mapping()[letter] = colour


def _write_plotly(module: Any, template: str) -> None:
    module.templates.default = template


def _read_display(ipython: Any) -> dict[str, Any]:
    shell = ipython.get_ipython()
    plain_text = shell.display_formatter.formatters["text/plain"]
    return {"shown": shell.ast_node_interactivity, "precision": plain_text.float_precision}


def _write_display(ipython: Any, saved: dict[str, Any]) -> None:
    shell = ipython.get_ipython()
    shell.ast_node_interactivity = saved["shown"]
    shell.display_formatter.formatters["text/plain"].float_precision = saved["precision"]


# They are written in this order. `%precision` also sets NumPy's, so it comes before that.
SETTINGS = {
    "folder": Setting("os", lambda _: os.getcwd(), lambda _, folder: os.chdir(folder)),  # noqa: PTH109
    "sys.path": Setting("sys", _read_path, _write_path),
    "warnings": Setting("warnings", lambda module: list(module.filters), _write_warnings),
    "display": Setting("IPython", _read_display, _write_display),
    "numpy": Setting(
        "numpy",
        lambda numpy: {"printing": numpy.get_printoptions(), "errors": numpy.geterr()},
        _write_numpy,
    ),
    "pandas": Setting("pandas", _read_pandas, _write_pandas),
    "matplotlib": Setting("matplotlib", _read_matplotlib, _write_matplotlib),
    "plotly": Setting(
        "plotly.io._templates", lambda module: module.templates.default, _write_plotly
    ),
    "random generator": Setting(
        "random", lambda random: random.getstate(), lambda random, state: random.setstate(state)
    ),
    "numpy generator": Setting(
        "numpy.random",
        lambda random: random.get_state(legacy=False),
        lambda random, state: random.set_state(state),
    ),
    "torch generator": Setting(
        "torch",
        lambda torch: torch.get_rng_state().tolist(),
        lambda torch, state: torch.set_rng_state(torch.ByteTensor(state)),
    ),
}
