"""The calls that the server makes. Each reads a request from a folder, and answers with JSON."""

from __future__ import annotations

import json
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from . import errors, forking, settings
from .chunks import write_file
from .loading import Loader, LoadError, LoadRequest
from .saving import Saver, SaveRequest
from .scope import Scope, user_variables
from .time_limit import TimeLimit

REQUEST_FILE = "request.json"
RESULT_FILE = "result.json"

# As multiples of the request's `seconds`, how long code may make no progress, and may take in all.
_FORKED_LIMITS = (1, 10)
_IN_KERNEL_LIMITS = (0.25, 1)
_LOADING_LIMITS = (10, 100)


def run(folder: str) -> str:
    """Load, then save, as the request says. No cell can run between the two.

    The manifest of what is saved goes to a file in the folder, perhaps long after this returns.
    """
    shell = sys.modules["IPython"].get_ipython()
    answer: dict[str, Any] = {"next_count": shell.execution_count}
    try:
        request = json.loads(Path(folder, REQUEST_FILE).read_bytes())
    except OSError:
        return json.dumps({**answer, "error": "the kernel cannot read Paddock's data folder"})
    if request["next_count"] not in (None, shell.execution_count):
        return json.dumps({**answer, "error": "a cell ran in the meantime"})
    try:
        if request["load"]:
            answer["loaded"] = _load(request, shell)
        if request["save"]:
            answer["process"] = _save(request, shell, Path(folder, RESULT_FILE))
    except (LoadError, errors.StoreError) as error:
        answer["error"] = str(error)
    except KeyboardInterrupt:
        answer["error"] = "the kernel was interrupted"
    except Exception as error:
        answer["error"] = f"of an unexpected fault ({errors.describe(error)})"
    return json.dumps(answer)


def _scope(shell: Any) -> Scope:
    return Scope(shell.user_ns, user_variables(shell.user_ns, shell.user_ns_hidden))


def _limits(request: dict[str, Any], factors: tuple[float, float]) -> tuple[float, float]:
    return request["seconds"] * factors[0], request["seconds"] * factors[1]


def _load(request: dict[str, Any], shell: Any) -> dict[str, Any]:
    limit = TimeLimit(*_limits(request, _LOADING_LIMITS))
    with limit.watching():
        return Loader(LoadRequest(**request["load"]), _scope(shell), limit).load()


def _save(request: dict[str, Any], shell: Any, result_file: Path) -> int | None:
    """Returns the id of the process that writes the snapshot, or None if it is already written."""
    # These are read before the fork, at which Python seeds its random generator anew.
    saved_settings = settings.read_all()

    def work(limit: TimeLimit, left_out: dict[str, str]) -> None:
        try:
            with limit.watching():
                saver = Saver(SaveRequest(**request["save"]), _scope(shell), limit)
                result = saver.save(saved_settings, left_out)
        except errors.StoreError as error:
            result = {"error": str(error)}
        except Exception as error:
            result = {"error": f"of an unexpected fault ({errors.describe(error)})"}
        try:
            write_file(result_file, json.dumps(result).encode())
        except OSError as error:
            raise errors.StoreError(f"writing to the disk failed ({error.strerror})") from None

    may_fork = request["may_fork"] and not forking.would_hang(_scope(shell).variables)
    if may_fork and forking.can_fork():
        with suppress(OSError):
            return forking.start(work, *_limits(request, _FORKED_LIMITS), request["spare_memory"])
    work(TimeLimit(*_limits(request, _IN_KERNEL_LIMITS)), {})
    return None
