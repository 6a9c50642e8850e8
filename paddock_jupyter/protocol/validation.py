"""Words for what is wrong with a client's input. Users see them in forms and on importing."""

from pydantic import ValidationError

_MAX_PROBLEMS = 5
# Pydantic's messages for these kinds are written for programmers.
_PLAINER = {
    "extra_forbidden": "Paddock knows no such field",
    "missing": "must be given",
    "string_pattern_mismatch": "has a character that is not allowed there",
}


def in_plain_words(error: ValidationError) -> str:
    causes = []
    for problem in error.errors()[:_MAX_PROBLEMS]:
        cause = _PLAINER.get(problem["type"]) or problem["msg"].removeprefix("Value error, ")
        causes.append(f"{_place(problem['loc'])}: {cause}")
    return "; ".join(causes)


def _place(location: tuple[int | str, ...]) -> str:
    """For example, ("connections", 0, "name") is "connection 1, name"."""
    parts: list[str] = []
    for step in location:
        if isinstance(step, int) and parts:
            parts[-1] = f"{parts[-1].removesuffix('s')} {step + 1}"
        elif step != "[key]":
            parts.append(str(step))
    return ", ".join(parts) or "The body"
