"""The Lab commands, read from the plugin's source."""

import json
import re
from pathlib import Path

import paddock_jupyter

_SOURCES = Path(paddock_jupyter.__file__).parents[1] / "js/src/hosts"
_SCHEMA = _SOURCES.parents[1] / "schema/panel.json"
_CONSTANT = re.compile(r'const (\w+) = "(paddock:[\w-]+)"')
# The command's id, and the arguments that its `execute` takes apart.
_COMMAND = re.compile(r"addCommand\(\s*([^,]+),.*?\bexecute[:\sa-z]*\((?:\{(.*?)\})?", re.DOTALL)


def command_surface():
    sources = [file.read_text(encoding="utf-8") for file in _SOURCES.rglob("*.ts*")]
    importable = dict(_CONSTANT.findall("\n".join(sources)))
    # A helper may add a command under a variable's name, and then only its shortcut shows its id.
    shortcuts = json.loads(_SCHEMA.read_text(encoding="utf-8"))["jupyter.lab.shortcuts"]
    surface = {f"lab {shortcut['command']}": set() for shortcut in shortcuts}
    for source in sources:
        # Several files may each have a constant of the same name.
        surface |= _commands_in(source, importable | dict(_CONSTANT.findall(source)))
    return surface


def _commands_in(source, constants):
    surface = {}
    for command, arguments in _COMMAND.findall(source):
        command_id = constants.get(command, command.strip('"'))
        if command_id.startswith("paddock:"):
            surface[f"lab {command_id}"] = set()
            for argument in re.findall(r"\w+", arguments):
                surface[f"lab {command_id} > {argument}"] = {"optional"}
    return surface
