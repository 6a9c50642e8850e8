"""Puts a table's facts into words. A wide table gets less detail, so that every column fits."""

from collections.abc import Callable, Iterator

from pydantic import BaseModel

_MAX_TYPE_CHARACTERS = 80
# With more distinct values than this, a column that has a range is described by that alone.
_FEW_VALUES = 10
_LAST_LINE_CHARACTERS = 60


class Column(BaseModel):
    name: str
    type: str
    # The Python types in a pandas column of objects.
    holds: list[str] = []
    missing: int | None = None
    nan: int | None = None
    distinct: int | None = None
    range: tuple[str, str] | None = None
    frequent: list[tuple[str, int]] = []
    first: list[str] = []
    remarks: list[str] = []


class Profile(BaseModel):
    row_count: int
    column_count: int
    columns: list[Column]
    note: str = ""
    sample_rows: int | None = None
    # Otherwise the missing counts and the ranges cover every row, even if there is a sample.
    is_all_from_sample: bool = False
    # The variable that these are the columns of, if it only resembles the table that was sought.
    variable: str | None = None


def profile_report(subject: str, profile: Profile, room: int) -> str:
    size = f"{profile.row_count:,} rows x {profile.column_count:,} columns"
    opening = "\n".join(filter(None, [f"{subject}, {size}", profile.note, _sampling(profile)]))
    return _first_that_fits(opening, _profile_bodies(profile), profile, room)


def columns_report(profile: Profile, room: int) -> str:
    """All the columns of a table whose display hid some."""
    if profile.variable:
        opening = f"The variable {profile.variable} seems to have the same columns, which are:"
        bodies = [_each(profile, _name_and_type)]
    else:
        opening = f"All {profile.column_count:,} columns, with their first values in the kernel:"
        counts = (None, 3, 1) if any(column.first for column in profile.columns) else ()
        bodies = [_first_values(profile, count) for count in counts]
    return _first_that_fits(opening, iter(bodies), profile, room)


def _profile_bodies(profile: Profile) -> Iterator[str]:
    if all(column.missing is None for column in profile.columns):
        return
    full = _each(profile, _full_line)
    if first_rows := _first_rows(profile):
        yield f"{full}\nThe first rows:\n{first_rows}"
    yield full
    legend = "Each line is: name|type|missing|distinct"
    yield f"{legend}|range or most frequent value\n{_each(profile, _short_line)}"
    yield f"{legend}. Profile fewer columns for their values.\n{_each(profile, _counts_line)}"


def _first_that_fits(opening: str, bodies: Iterator[str], profile: Profile, room: int) -> str:
    room -= len(opening) + 1
    body = next((body for body in bodies if len(body) <= room), None)
    return f"{opening}\n{body or _names_only(profile, room)}".strip()


def _names_only(profile: Profile, room: int) -> str:
    if not profile.columns:
        return ""
    text, last_type, shown = "There is room only for the names, after their types.", None, 0
    for column in profile.columns:
        is_same = column.type == last_type
        part = f", {column.name}" if is_same else f"\n{_type(column)}: {column.name}"
        if len(text) + len(part) > room - _LAST_LINE_CHARACTERS:
            break
        text, last_type, shown = text + part, column.type, shown + 1
    if shown < profile.column_count:
        text += f"\nThe last {profile.column_count - shown:,} columns do not fit."
    return text


def _sampling(profile: Profile) -> str:
    if profile.sample_rows is None:
        return ""
    sample = f"a random sample of {profile.sample_rows:,} rows"
    if profile.is_all_from_sample:
        return f"The types and all the figures below are those of {sample}."
    return (
        f"The distinct counts and frequent values are those of {sample}. "
        "The missing counts and ranges cover every row."
    )


def _each(profile: Profile, line: Callable[[Column], str]) -> str:
    return "\n".join(map(line, profile.columns))


def _type(column: Column) -> str:
    holds = f" ({', '.join(column.holds)})" if column.holds else ""
    return f"{column.type}{holds}"[:_MAX_TYPE_CHARACTERS]


def _name_and_type(column: Column) -> str:
    return f"{column.name}: {_type(column)}"


def _full_line(column: Column) -> str:
    if column.missing is None:
        return f"{_name_and_type(column)}, whose values could not be counted"
    facts = [_name_and_type(column), f"{column.missing:,} missing"]
    if column.nan:
        facts.append(f"{column.nan:,} NaN")
    if column.distinct is not None:
        facts.append(f"{column.distinct:,} distinct")
    if column.range and column.distinct != 0:
        facts.append(f"from {column.range[0]} to {column.range[1]}")
    repeats = any(count > 1 for _, count in column.frequent)
    if column.frequent and not column.range and not repeats:
        facts.append(f"such as {column.frequent[0][0]}")
    elif repeats and (not column.range or (column.distinct or 0) <= _FEW_VALUES):
        values = ", ".join(f"{value} ({count:,})" for value, count in column.frequent)
        facts.append(f"most often {values}")
    return "; ".join([", ".join(facts), *column.remarks])


def _counts_line(column: Column) -> str:
    missing = "?" if column.missing is None else str(column.missing)
    if column.nan:
        missing += f"+{column.nan} NaN"
    distinct = "?" if column.distinct is None else column.distinct
    return f"{column.name}|{_type(column)}|{missing}|{distinct}"


def _short_line(column: Column) -> str:
    if column.range:
        return f"{_counts_line(column)}|{column.range[0]} to {column.range[1]}"
    return f"{_counts_line(column)}|{column.frequent[0][0] if column.frequent else ''}"


def _first_rows(profile: Profile) -> str:
    if not all(column.first for column in profile.columns):
        return ""
    rows = zip(*([column.name, *column.first] for column in profile.columns), strict=True)
    return "\n".join(" | ".join(row) for row in rows)


def _first_values(profile: Profile, count: int | None) -> str:
    return _each(profile, lambda column: f"{column.name}: {', '.join(column.first[:count])}")
