"""Makes modules in the kernel out of sources that the server sends."""

from __future__ import annotations

import sys
import types


def install(sources: dict[str, str]) -> str:
    """`sources` are by module name, with each module after those that it imports."""
    for name, source in sources.items():
        module = sys.modules[name] = types.ModuleType(name)
        module.__package__ = name.partition(".")[0]
        if name == module.__package__:
            module.__path__ = []
        exec(compile(source, f"<{name}>", "exec", dont_inherit=True), vars(module))
    return "installed"
