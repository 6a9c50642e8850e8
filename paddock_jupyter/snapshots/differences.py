"""Compares snapshots. These are pure functions."""

from collections.abc import Collection, Iterable

from paddock_jupyter.snapshots.manifest import Part, SavedKernel

# The settings that a rewind restores, with their names for the user. The filters for warnings are
# not among them, since importing almost any library adds to those.
SETTING_LABELS = {
    "folder": "the working folder",
    "sys.path": "the module search path",
    "display": "IPython's display options",
    "numpy": "NumPy's options",
    "pandas": "the options of pandas",
    "matplotlib": "Matplotlib's style",
    "plotly": "Plotly's template",
    "random generator": "Python's random generator",
    "numpy generator": "NumPy's random generator",
    "torch generator": "PyTorch's random generator",
}


def changed_variables(before: SavedKernel, after: SavedKernel) -> set[str]:
    """Those that were made, removed or changed, or that began or ceased to share an object."""
    names = {*before.variables, *after.variables}
    names = {name for name in names if before.covers(name) and after.covers(name)}
    changed = {name for name in names if before.fingerprint(name) != after.fingerprint(name)}
    same = names - changed
    for name in same:
        earlier, later = before.variables[name], after.variables[name]
        if earlier.reason or later.reason:
            continue
        has_other_partners = same & set(earlier.shares_with) != same & set(later.shares_with)
        if has_other_partners or _is_rearranged(before.part_of[name], after.part_of[name], same):
            changed.add(name)
    return changed


def changed_settings(before: SavedKernel, after: SavedKernel) -> set[str]:
    """Merely importing a library does not change its settings."""
    return {
        name
        for name in SETTING_LABELS
        if before.settings.get(name)
        and before.setting_fingerprint(name) != after.setting_fingerprint(name)
    }


def with_tied_variables(names: Iterable[str], saved: SavedKernel) -> set[str]:
    """Add those that would come apart from these: their partners, and their classes' instances."""
    tied = set(names)
    for part in saved.parts:
        if not tied.isdisjoint([*part.names, *part.needs]):
            tied.update(part.names)
    return tied


def parts_to_load(names: Collection[str], saved: SavedKernel, now: SavedKernel) -> list[Part]:
    """The parts with these variables, after those with any definition that the kernel lacks."""
    differing: set[str] = set()
    for part in saved.parts:
        is_same = all(saved.fingerprint(name) == now.fingerprint(name) for name in part.names)
        if not is_same or differing.intersection(part.needs):
            differing.update(part.names)
    wanted, parts = set(names), []
    for part in reversed(saved.parts):
        if not wanted.isdisjoint(part.names):
            parts.append(part)
            wanted.update(differing.intersection(part.needs))
    return parts[::-1]


def _is_rearranged(before: Part, after: Part, same: set[str]) -> bool:
    """Equal values can share their objects in different ways."""
    is_same_group = before.names == after.names and same.issuperset(before.names)
    return is_same_group and len(before.names) > 1 and before.fingerprint != after.fingerprint
