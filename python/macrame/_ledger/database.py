"""Opening a file, its transactions and branches, and its upkeep."""

import os
from datetime import datetime
from typing import Any, NoReturn

from macrame import _time
from macrame._checks import PathLike, file_path, flag, number
from macrame._display import card
from macrame._ledger.base import File, checked_text
from macrame._ledger.reads import ReadMethods
from macrame._ledger.transaction import Transaction
from macrame._ledger.writes import WriteMethods
from macrame._native import Handle, call
from macrame.errors import ClosedError, InvalidTypeError

_TRUNK = "main"
_LONGEST_WAIT = 1e9  # seconds; what an infinite timeout becomes


class Database(ReadMethods, WriteMethods):
    """One file of concepts and edges on two clocks: when they held, and when it learned so.

    Nothing recorded is ever changed. Threads may share a database, and any number of processes
    may have its file open.

    >>> import macrame as mc, os, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     with mc.Database.open(os.path.join(folder, "facts.db")) as db:
    ...         first = db.assert_edge("a", "b", "OWNS", weight=0.4, valid_from="2020-01-01")
    ...         _ = db.assert_edge("a", "b", "OWNS", weight=0.6, valid_from="2020-01-01")
    ...         then = db.load_subgraph("a", 1, as_of_recorded=first.recorded_at)
    ...         then.total_weight(), db.load_subgraph("a", 1).total_weight()
    (0.4, 0.6)
    """

    __slots__ = ("_is_owner",)

    _is_owner: bool

    def __init__(self, *_: Any, **__: Any) -> None:
        raise InvalidTypeError("open a database with mc.Database.open(path)")

    @classmethod
    def _make(cls, file: File, handle: Handle, name: str, is_owner: bool = False) -> Database:
        db = object.__new__(cls)
        db._file, db._handle, db._name, db._is_owner = file, handle, name, is_owner
        return db

    @classmethod
    def open(
        cls, path: PathLike, *, read_only: bool = False, tz: _time.Zone = None, timeout: float = 30
    ) -> Database:
        """Open the file at `path`, and create it if it is missing.

        Times without a zone are read in `tz`. Without it they are UTC, and a naive `datetime`
        is refused. A writer waits `timeout` seconds for others, then raises `BusyError`.
        """
        zone = None if tz is None else _time.zone(tz)
        read_only = flag("read_only", read_only)
        micros = round(min(number("timeout", timeout, low=0), _LONGEST_WAIT) * 1e6)
        handle, found = call("ledger.open", file_path(path), read_only, micros)
        return cls._make(File(handle, os.fsdecode(found), read_only, zone), handle, _TRUNK, True)

    def close(self) -> None:
        """Close the file and with it all its branches. On a branch, close only that object."""
        self._handle = None
        if self._is_owner:
            self._file.close()

    def __enter__(self) -> Database:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def path(self) -> str:
        """The file's absolute path."""
        return self._file.path

    @property
    def name(self) -> str:
        """The branch's name, which for the trunk is "main"."""
        return self._name

    @property
    def recorded_at(self) -> datetime | None:
        """The instant of the file's latest commit."""
        return _time.as_datetime(self._call("ledger.summarize")[0])

    def transaction(self) -> Transaction:
        """Make this thread's writes in a `with` block, on any branch, one commit.

        The block's own reads see its writes, and only their net change is recorded. An exception
        undoes them all, or in a block inside another, that block's. The receipt is filled in
        when the block ends.
        """
        return Transaction(self)

    def fork(self, name: str, exist_ok: bool = False) -> Database:
        """Make a branch, in constant time, that sees this one as of now plus its own writes."""
        handle = self._call("ledger.fork", checked_text("name", name), flag("exist_ok", exist_ok))
        return self._make(self._file, handle, name)

    def branch(self, name: str) -> Database:
        """Return the branch of that name."""
        return self._make(self._file, self._call("ledger.branch", checked_text("name", name)), name)

    def branches(self) -> list[str]:
        """Return the names of the file's branches, oldest first."""
        return list(self._call("ledger.branches"))

    def check(self) -> list[str]:
        """Read the whole file, compare what is derived with the log, and list the problems."""
        return list(self._call("ledger.check"))

    def rebuild(self) -> None:
        """Remake everything that is derived from the log, as one commit that records nothing."""
        self._call("ledger.rebuild")

    def backup(self, path: PathLike) -> None:
        """Copy the latest commit, with all history, to a new file, while others go on writing."""
        self._call("ledger.backup", file_path(path))

    def __reduce__(self) -> NoReturn:
        raise InvalidTypeError("a Database cannot be pickled; pass its path and open it there")

    def _facts(self) -> dict[str, object]:
        facts: dict[str, object] = {"path": self.path, "branch": self._name}
        try:
            stamp, ids, records, _ = self._call("ledger.summarize")
        except ClosedError:
            return facts | {"closed": True}
        facts |= {"ids": ids, "edge_records": records, "recorded_at": _time.as_datetime(stamp)}
        return facts | ({"read_only": True} if self._file.read_only else {})

    def __repr__(self) -> str:
        return f"Database({', '.join(f'{name}={value}' for name, value in self._facts().items())})"

    def _repr_html_(self) -> str:
        return card("Database", self._facts())
