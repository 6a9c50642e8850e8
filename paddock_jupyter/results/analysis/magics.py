"""What IPython's magics and shell commands read and change."""

import ast
import re
from collections.abc import Callable
from typing import NamedTuple

from paddock_jupyter.results.analysis.tracker import Tracker
from paddock_jupyter.results.analysis.values import Value

# Follows some Python code. The flag says that its names are local, as inside a function.
RunCode = Callable[[str, bool], Value]

_SHELLS = ("!", "bash", "sh", "script", "system", "sx", "cp", "mv", "rm", "cat", "ls", "mkdir")
_READING_PROGRAMS = ("cat", "head", "tail", "ls", "wc", "grep", "du", "file", "echo", "pip", "pwd")
_SETTINGS = {
    **dict.fromkeys(["matplotlib", "config"], "matplotlib"),
    **dict.fromkeys(["precision", "pprint", "xmode"], "numpy"),
    **dict.fromkeys(["cd", "env", "set_env", "load_ext", "reload_ext", "autoreload"], "os"),
}
_ONLY_SHOW = (
    *("pinfo", "pinfo2", "pdoc", "psource", "who", "whos", "history", "lsmagic", "pwd", "load"),
    *("html", "markdown", "latex", "svg", "javascript", "js", "paddock", "watermark"),
    *("pip", "conda", "mamba", "uv"),
)
_TIMEIT_OPTIONS = re.compile(r"^(\s*-[nrp]\s*\d+|\s*-[qoct]\b)*")
_EXPANDED = re.compile(r"\{([^{}]*)\}|\$(\w+)")
_FILE_NAME = re.compile(r"[\w./~*-]+\.[A-Za-z]\w*")


class Magic(NamedTuple):
    name: str
    line: str
    body: str = ""


def magic_of(node: ast.Call) -> Magic | None:
    match node.func:
        case ast.Attribute(ast.Call(ast.Name("get_ipython")), method):
            texts = [str(one.value) for one in node.args if isinstance(one, ast.Constant)]
        case _:
            return None
    if method in ("system", "getoutput") and len(texts) == 1:
        return Magic("!", texts[0])
    if method in ("run_line_magic", "run_cell_magic") and len(texts) in (2, 3):
        return Magic(*texts)
    return None


def apply_magic(magic: Magic, tracker: Tracker, run: RunCode) -> Value:
    name, line, body = magic
    words = [word for word in line.split() if not word.startswith("-")]
    if name in ("time", "prun"):
        return run(body or line, False)
    if name == "timeit":
        # It runs the code as often as fits in its time.
        tracker.effects.is_repeatable = False
        run(f"{_TIMEIT_OPTIONS.sub('', line).strip()}\n{body}", True)
    elif name == "capture":
        run(body, False)
        run("".join(f"{word} = None" for word in words[:1]), False)
    elif name == "writefile" and words:
        if "-a" in line.split():
            tracker.keep_file(words[0])
        tracker.write_file(words[0], line)
    elif name in _SHELLS:
        _run_command(f"{'' if name == '!' else name} {line}\n{body}".strip(), tracker)
    elif name in _SETTINGS:
        _read_expansions(line, tracker)
        setting = " ".join([f"%{name}", *re.findall(r"^[\w.]+(?=[= ])", line)])
        constant = "" if _EXPANDED.search(line) else f"%{name} {line}"
        tracker.change_setting(_SETTINGS[name], setting, constant, f"%{name} {line}".strip())
    elif name == "reset":
        tracker.delete_everything()
    elif name in _ONLY_SHOW:
        tracker.read_names_in(line)
    else:
        tracker.read_file(words[0] if name == "run" and words else None)
        tracker.change_everything()
    return tracker.heap.new()


def _read_expansions(text: str, tracker: Tracker) -> None:
    for expression, name in _EXPANDED.findall(text):
        tracker.read_names_in(expression or name)


def _run_command(command: str, tracker: Tracker) -> None:
    _read_expansions(command, tracker)
    program = command.partition(" ")[0]
    if program != "pip":
        tracker.read_file(None)
    names = _FILE_NAME.findall(command)
    if program in _READING_PROGRAMS and not re.search(r"[>;&\n]", command):
        for name in names if program not in ("pip", "echo") else ():
            tracker.read_file(name)
        return
    for name in names:
        tracker.write_file(name, command)
    if program not in (*_READING_PROGRAMS, "rm", "mkdir") or not names:
        tracker.write_file(None, command)
