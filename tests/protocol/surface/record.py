"""The record's file, and the rules for what may change in it."""

import json
from pathlib import Path

RECORD = Path(__file__).parents[1] / "public_surface.txt"
COMMAND = "scripts/record-surface"

_HEADER = f"# What programs may rely on. Only {COMMAND} writes this file, and it only adds.\n"


class BrokenPromiseError(Exception):
    pass


def read(file):
    surface = {}
    for line in file.read_text(encoding="utf-8").splitlines():
        if not line.startswith("#"):
            name, _, facts = line.partition(" = ")
            surface[name] = set(facts.split(" | ")) if facts else set()
    return surface


def lines(surface):
    return [_line(name, surface[name]) for name in sorted(surface)]


def update(file, current):
    """Writes `current` to the file, unless that would drop something that the file promises."""
    if problems := breaking_changes(read(file), current):
        raise BrokenPromiseError(explain(problems))
    text = "".join(f"{line}\n" for line in lines(current))
    file.write_text(_HEADER + text, encoding="utf-8", newline="\n")


def explain(problems):
    return "\n  ".join(["These changes would break programs written against Paddock:", *problems])


def breaking_changes(recorded, current):
    """One sentence for each change that could break a program written against `recorded`."""
    problems = []
    for name in sorted(recorded | current):
        parent = name.rpartition(" > ")[0]
        if name not in current:
            problems.append(f"{name} was removed")
        elif name in recorded:
            problems += [f"{name} {change}" for change in _losses(recorded[name], current[name])]
        elif "required" in current[name] and parent in recorded:
            problems.append(f"{name} is new and required")
    return problems


def unrecorded(recorded, current):
    """The lines of `current` that the record lacks."""
    return sorted(set(lines(current)) - set(lines(recorded)))


def _line(name, facts):
    return f"{name} = {' | '.join(sorted(facts))}" if facts else name


def _losses(before, after):
    if "required" in after - before:
        yield "became required"
    for fact in sorted(before - after - {"required", "optional"}):
        if not _is_limit(fact) and not _is_covered(fact, after):
            yield f"no longer allows {fact}"
    old_limits = _limits(before)
    for name, limit in sorted(_limits(after).items()):
        if name not in old_limits or _is_tighter(name, limit, old_limits[name]):
            yield f"has a tighter limit, {name}={limit}"


def _is_covered(fact, facts):
    """Whether a wider type has taken the place of a value or of a narrower type."""
    if fact.startswith('"'):
        return "string" in facts
    return fact == "integer" and "number" in facts


def _is_limit(fact):
    return fact.startswith(("min", "max")) and "=" in fact


def _limits(facts):
    pairs = [fact.split("=") for fact in facts if _is_limit(fact)]
    return {name: json.loads(number) for name, number in pairs}


def _is_tighter(name, limit, old_limit):
    return limit < old_limit if name.startswith("max") else limit > old_limit
