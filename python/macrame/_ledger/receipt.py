"""What a write recorded."""

from collections.abc import Sequence
from datetime import datetime

from macrame._display import card
from macrame._time import as_datetime


class Receipt:
    """What a write, or a transaction block once it has ended, recorded."""

    __slots__ = {
        "_block": None,
        "_stamp": None,
        "replaced": "The number of believed versions that were corrected, shortened or removed.",
        "unchanged": "The number of rows that were believed already.",
        "written": "The number of new versions, not counting what is left of replaced ones.",
    }

    def __init__(self, counts: Sequence[int] = (0, 0, 0, 0), block: Receipt | None = None) -> None:
        self._block = block
        self._fill(counts)

    def _fill(self, counts: Sequence[int]) -> None:
        self._stamp, self.written, self.replaced, self.unchanged = counts

    @property
    def recorded_at(self) -> datetime | None:
        """The first instant at which `as_of_recorded` sees the write.

        If nothing was recorded it is that of the latest commit. It is None until the
        transaction block around the write has committed.
        """
        return as_datetime((self._block or self)._stamp or None)

    def _facts(self) -> dict[str, object]:
        names = ("recorded_at", "written", "replaced", "unchanged")
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"Receipt({', '.join(f'{name}={value}' for name, value in self._facts().items())})"

    def _repr_html_(self) -> str:
        return card("Receipt", self._facts())
