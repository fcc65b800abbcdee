"""Storing what was computed on a graph in the database that it came from."""

from collections.abc import Mapping
from typing import Any

lazy import pyarrow.compute as pc

from macrame._frames import as_column
from macrame._graph.base import GraphBase
from macrame._take import take
from macrame._values import ids_and_values
from macrame.errors import InvalidTypeError
lazy from macrame._ledger import Database


class WriteBackMethods(GraphBase):
    __slots__ = ()

    def write_back_annotations(self, db: Database, label: str, values: Mapping[Any, Any]) -> int:
        """Store one derived value for each id in both this graph and `values`; return how many.

        `values` is a `NodeValues`, a mapping or a pandas Series indexed by id. Annotations are
        outside the history and never change a concept; `db.annotations(label)` reads them. They
        are written in chunks that let other writers through, so a failure midway raises
        `BulkInterruptedError` with the count `written`.
        """
        if not isinstance(db, Database):
            raise InvalidTypeError(f"db must be a Database, not {type(db).__name__}")
        ids, cells = ids_and_values(values, "values")
        numbers = self._lookup(ids)
        rows = pc.indices_nonzero(numbers.is_valid())
        known = take(self._ids, numbers.drop_null())
        return db._annotate(label, known, take(as_column(cells, "the values"), rows))
