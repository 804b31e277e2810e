"""Times as they are stored: in UTC, and sorting as text."""

from datetime import UTC, datetime


def now(*, precise: bool = False) -> str:
    return datetime.now(UTC).isoformat(timespec="microseconds" if precise else "seconds").replace("+00:00", "Z")
