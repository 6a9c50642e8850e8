"""Takes out of an output's text what changes from run to run although the result does not.

Each pattern matches the exact words of the tool that prints them, since a duration or a date in
the user's own result is a result.
"""

import re

_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]")
_DURATION = r"\d[\d.e+]{0,12} ?(?:[nµμum]?s|min|h|d)(?: \d{1,2}(?:s|min|h)){0,3}"
_PATTERNS = [
    # %time and %timeit
    rf"CPU times: [^\n]{{0,100}}total: {_DURATION}\s+Wall time: {_DURATION}"
    r"(?:\n(?:Compiler|Parser) *: [\d.]+ s)*",
    rf"{_DURATION} (?:±|\+-) {_DURATION} per loop \(mean (?:±|\+-) std\. dev\. of [^)\n]{{1,60}}\)",
    # tqdm's elapsed time, remaining time and rate. Its counts and its postfix stay.
    r"\[\d+:\d\d(?::\d\d)?(?:<[\d:?]+)?, +[\d.?]+ ?\w{0,20}/\w+",
    # Keras, scikit-learn's searches, and R's system.time
    r"\b\d+s (?:- )?\d+[mu]?s/(?:step|epoch)",
    r"(?<=total time=) *[\d.]+(?:s|min)",
    r"user +system +elapsed *\n *[\d.]+ +[\d.]+ +[\d.]+",
    # Addresses in the reprs of Python and R, and the kernel's process id in a cell's file name
    r"(?:\bat |<\w{1,20}: )0x[0-9a-fA-F]{6,16}\b",
    r"\bipykernel_\d+[/\\]\d+\.py",
]
_VOLATILE = re.compile("|".join(_PATTERNS))
_SOMETIMES_PRINTED = re.compile(
    r"^(?:The slowest run took [\d.]+ times longer than the fastest\..*|Compiler time: [\d.]+ s)\n",
    re.MULTILINE,
)
_MODEL_SUMMARY = re.compile(r"Dep(?:\.|endent) Variable:")
_SUMMARY_CLOCK = re.compile(
    r"(\b(?:Date|Time):\D{0,80}?)"
    r"(?:\w{3}, \d\d \w{3} \d{4}|\d{4}-\d\d-\d\d \d\d:\d\d|\d\d:\d\d:\d\d)"
)
# A warning ends with the line of code that caused it, which is indented.
_WARNING = re.compile(r"^\S.{0,400}:\d+: \w*Warning: .*\n?(?:(?:(?!  ).*\n){0,12}  .*\n?)?", re.M)
_LOG_TIME = re.compile(r"^\[?\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d[.,]?\d*", re.MULTILINE)


def steady_text(text: str) -> str:
    lines = _TERMINAL_CODES.sub("", text).split("\n")
    # A progress bar redraws its line, and some programs save every frame.
    text = "\n".join(line.rstrip().rpartition("\r")[2] for line in lines)
    text = _VOLATILE.sub("…", _SOMETIMES_PRINTED.sub("", text))
    if _MODEL_SUMMARY.search(text):
        text = _SUMMARY_CLOCK.sub(r"\1…", text)
    return text.strip("\n")


def steady_messages(stderr: str) -> str:
    """Python shows a warning once in a kernel's life, so a warning's absence means nothing."""
    text = steady_text(_LOG_TIME.sub("…", _WARNING.sub("", stderr)))
    return "\n".join(filter(None, text.split("\n")))
