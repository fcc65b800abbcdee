"""Users' times as microseconds since 1970 in UTC, the only form that the core knows."""

from macrame._time.columns import TIMESTAMP, instants
from macrame._time.single import (
    ALWAYS,
    FOREVER,
    LATEST,
    Time,
    Zone,
    as_datetime,
    duration,
    instant,
    unit,
    zone,
)

__all__ = [
    "ALWAYS",
    "FOREVER",
    "LATEST",
    "TIMESTAMP",
    "Time",
    "Zone",
    "as_datetime",
    "duration",
    "instant",
    "instants",
    "unit",
    "zone",
]
