"""Which files a call reads and writes."""

import ast
import re

from paddock_jupyter.results.analysis import libraries
from paddock_jupyter.results.analysis.call import Call
from paddock_jupyter.results.analysis.texts import GAP
from paddock_jupyter.results.analysis.tracker import Tracker
from paddock_jupyter.results.analysis.values import NOTHING, Trait, Value

_RUNS_PROGRAM = ("os.system", "os.popen", "subprocess.")
_PATH_METHODS = ("open", "exists", "unlink")
_FILE_NAME = re.compile(r".*\w\.[A-Za-z]\w{0,7}")


def touch_files(call: Call, tracker: Tracker) -> None:
    # An open file or a buffer has no path. It was counted when it was opened.
    is_stream = tracker.heap.may_be(Trait.STATEFUL, call.given)
    if call.callee.imported.startswith(_RUNS_PROGRAM):
        tracker.read_file(None)
        tracker.write_file(None, ast.unparse(call.node))
    elif call.callee.imported == "os.remove" or call.name == "unlink":
        tracker.remove_file(_path_of(call), ast.unparse(call.node))
    elif call.library in ("os", "shutil", "urllib") and call.name in libraries.MOVES_FILES:
        for argument in call.arguments:
            tracker.read_file(argument.text)
            tracker.write_file(argument.text, ast.unparse(call.node))
    elif _unpacks_archive(call, tracker):
        tracker.write_file(None, ast.unparse(call.node))
    elif call.name == "open":
        mode = _mode_of(call)
        if "a" in mode:
            tracker.keep_file(_path_of(call))
        elif "w" not in mode:
            tracker.read_file(_path_of(call))
        if mode.strip("rbt"):
            tracker.write_file(_path_of(call), ast.unparse(call.node))
    elif libraries.WRITES_FILE.fullmatch(call.name):
        gives_text = call.name.startswith("to_") and not call.arguments and not _path_of(call)
        if "a" in (call.keywords.get("mode", NOTHING).text or ""):
            tracker.keep_file(_path_of(call))
        if not is_stream and not gives_text:
            tracker.write_file(_path_of(call), ast.unparse(call.node))
    elif libraries.READS_FILE.fullmatch(call.name) and not is_stream:
        tracker.read_file(_path_of(call), may_write=call.name == "connect")
    elif _surely_reads_named_files(call) or libraries.is_unknown(call.library):
        _touch_named_files(call, tracker)


def _unpacks_archive(call: Call, tracker: Tracker) -> bool:
    """The text columns of pandas have an `extractall` too."""
    is_archive = tracker.heap.may_be(Trait.EXTERNAL, call.receiver or NOTHING)
    return call.name == "unpack_archive" or (call.name == "extractall" and is_archive)


def _surely_reads_named_files(call: Call) -> bool:
    return call.library == "IPython" or call.name in libraries.MAY_READ_FILE


def _touch_named_files(call: Call, tracker: Tracker) -> None:
    """For a function that is not known, only its name tells what it does with a file's name."""
    for value in [*call.arguments, *call.keywords.values()]:
        if value.text and _FILE_NAME.fullmatch(value.text):
            if libraries.MAY_WRITE_FILE.search(call.name):
                tracker.write_file(value.text, value.text)
            else:
                tracker.read_file(value.text, may_write=not _surely_reads_named_files(call))


def _mode_of(call: Call) -> str:
    place = 0 if call.receiver else 1
    positional = call.arguments[place] if len(call.arguments) > place else Value(text="r")
    return call.keywords.get("mode", positional).text or "r+"


def _path_of(call: Call) -> str | None:
    is_method_of_path = call.name.endswith(("_text", "_bytes")) or call.name in _PATH_METHODS
    if call.receiver and (is_method_of_path or not call.arguments + list(call.keywords.values())):
        return call.receiver.text
    named = [value for name, value in call.keywords.items() if name in libraries.PATH_KEYWORDS]
    # `joblib.dump` and `torch.save` take the path second. Others take a mode or a sheet there.
    second = [value for value in call.arguments[1:2] if _FILE_NAME.fullmatch(value.text or "")]
    values = [*named, *call.arguments[:1], *second]
    texts = [value.text for value in values if value.text is not None]
    return texts[0] if texts else None


def path_made_by(call: Call) -> str | None:
    parts = [value.text for value in call.arguments]
    if call.receiver:
        parts.insert(0, call.receiver.text)
    if not parts or parts[-1] is None:
        return None
    return "/".join(part or GAP for part in parts)
