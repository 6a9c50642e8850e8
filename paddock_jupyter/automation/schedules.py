"""Cron lines. Times are in milliseconds since 1970.

As in Debian's cron, a fixed time that the clocks skip runs as they jump, and one that they repeat
runs once.
"""

from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from cronsim import CronSim, CronSimError

from paddock_jupyter.protocol.errors import BadInputError

_FIELDS = 5
_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    "@yearly": "0 0 1 1 *",
}


def zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise BadInputError(
            f"timezone: “{name}” is unknown. Name one such as Europe/Berlin, or UTC."
        ) from None


def in_words(schedule: str) -> str:
    return _cron(schedule, datetime.now()).explain()


def next_runs(schedule: str, timezone: str, after: int, count: int) -> list[int]:
    times: Iterator[datetime] = _cron(
        schedule, datetime.fromtimestamp(after / 1000, zone(timezone))
    )
    # In the hour that repeats when the clocks go back, cronsim may return a time in the first pass
    # through that hour, which is already past.
    timestamps = (int(time.timestamp() * 1000) for time in times)
    later = (at for at in timestamps if at > after)
    if runs := list(islice(later, count)):
        return runs
    raise BadInputError(f"schedule: “{schedule}” never fires.")


def _cron(schedule: str, start: datetime) -> CronSim:
    line = _SHORTHANDS.get(schedule.strip().lower(), schedule)
    if len(line.split()) != _FIELDS:
        raise BadInputError("schedule: needs five fields: minute, hour, day, month and weekday.")
    try:
        return CronSim(line, start)
    except CronSimError as error:
        raise BadInputError(f"schedule: “{schedule}” never fires: {str(error).lower()}.") from None
