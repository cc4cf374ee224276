"""Times as logs write them."""

from datetime import UTC, datetime
from typing import Any


def seconds(time: Any) -> float:
    """Return seconds since 1970, from a date or a count of seconds, milli-, micro- or nanoseconds; 0 for none.

    A date with no zone is in UTC.
    """
    if isinstance(time, str) and not time.replace(".", "").isdecimal():
        time = datetime.fromisoformat(time)
    if isinstance(time, datetime):
        return (time if time.tzinfo else time.replace(tzinfo=UTC)).timestamp()
    count = float(time or 0)
    return count / (1e9 if count > 1e17 else 1e6 if count > 1e14 else 1e3 if count > 1e11 else 1)


def as_timestamp(seconds: float) -> str | None:
    """Return seconds since 1970 as ISO text in UTC, or None if they are too few or too many to be a date."""
    return datetime.fromtimestamp(seconds, UTC).isoformat() if 1e8 < seconds < 1e10 else None
