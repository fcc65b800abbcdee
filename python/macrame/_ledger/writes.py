"""Asserting, correcting and retiring edges and concepts."""

import enum
from collections.abc import Mapping
from datetime import UTC, datetime
from typing import Any, Final

import pyarrow as pa

from macrame import _columns, _time
from macrame._checks import number
from macrame._columns import Pick
from macrame._documents import codec
from macrame._documents.fields import table_to_documents
from macrame._edge_table import edge_table
from macrame._frames import Column, Table, as_column, column_index
from macrame._keys import key_column
from macrame._ledger.base import DatabaseBase, Id, checked_id, checked_text, checked_type
from macrame._ledger.receipt import Receipt
from macrame._time import Time, Zone
from macrame.errors import InvalidTypeError, InvalidValueError, MissingColumnError

FOREVER: Final = datetime.max.replace(tzinfo=UTC)
"""A `valid_to` that replaces every later version too. It reads back as None."""

_TEXTS = ("title", "content", "embedding_model")
_TIMES = ("valid_from", "valid_to")


class _Omitted(enum.Enum):
    KEEP = enum.auto()

    def __repr__(self) -> str:
        return "<keep>"


class WriteMethods(DatabaseBase):
    __slots__ = ()

    def _write(self, operation: str, *arguments: Any) -> Receipt:
        return Receipt(self._call(operation, *arguments), self._file.block.receipt)

    def assert_edge(
        self,
        source: Id,
        target: Id,
        edge_type: str | None = None,
        weight: float = 1.0,
        *,
        valid_from: Time = None,
        valid_to: Time = None,
        properties: Mapping[str, Any] | None = None,
        on_conflict: str = "replace",
        time_unit: str | None = None,
    ) -> Receipt:
        """Assert an edge from `valid_from`, by default now, and create its missing ends.

        It replaces what was believed over its interval and leaves the rest. Without `valid_to`
        it lasts until the next later change that is believed already; with `FOREVER` it replaces
        those too. `on_conflict="keep"` only fills gaps. What is believed already records nothing.
        """
        return self._write(
            "ledger.assert_edge",
            checked_id("source", source),
            checked_id("target", target),
            checked_type(edge_type),
            weight if type(weight) is float else number("weight", weight),
            self._instant("valid_from", valid_from, time_unit),
            self._instant("valid_to", valid_to, time_unit),
            _encoded(properties),
            on_conflict,
        )

    def retire_edge(
        self,
        source: Id,
        target: Id,
        edge_type: str | None = None,
        *,
        at: Time = None,
        time_unit: str | None = None,
    ) -> Receipt:
        """Remove an edge from `at` on, by default now. If there is none, nothing is recorded."""
        return self._write(
            "ledger.retire_edge",
            checked_id("source", source),
            checked_id("target", target),
            checked_type(edge_type),
            self._instant("at", at, time_unit),
        )

    def write_edges(
        self,
        edges: Table,
        source: Pick = None,
        target: Pick = None,
        weight: Pick = None,
        edge_type: Pick = None,
        valid_from: Pick = None,
        valid_to: Pick | datetime = None,
        time: Pick = None,
        *,
        on_conflict: str = "replace",
        tz: Zone = None,
        time_unit: str | None = None,
    ) -> Receipt:
        """`assert_edge` for each row, in order of `valid_from`, as one commit.

        Columns are found as in `from_edges`, and one must be `valid_from` or `time`. The others
        are kept as properties. `valid_to=FOREVER` stands for a column of it.
        """
        forever = isinstance(valid_to, datetime)
        if isinstance(valid_to, datetime) and valid_to != FOREVER:
            raise InvalidTypeError("valid_to must name a column, or be mc.FOREVER")
        if forever and time is not None and time is not False:
            raise InvalidValueError("an event lasts a microsecond; pass valid_from= with FOREVER")
        table = edge_table(
            edges,
            source=source,
            target=target,
            weight=weight,
            edge_type=edge_type,
            valid_from=valid_from,
            valid_to=False if isinstance(valid_to, datetime) else valid_to,
            time=time,
            tz=self._file.tz if tz is None else tz,
            time_unit=time_unit,
            find_time=not forever,
        )
        if table.valid_from is None and len(table.source):
            raise MissingColumnError(
                "no column says when the edges hold; "
                f"pick one of {list(table.labels)} with valid_from=, or time= for events",
                column="valid_from",
                columns=list(table.labels),
            )
        return self._write(
            "ledger.write_edges",
            table.source,
            table.target,
            None if table.edge_type is None else _text_column(table.edge_type),
            table.weight,
            pa.nulls(0, _time.TIMESTAMP) if table.valid_from is None else table.valid_from,
            table.valid_to,
            forever,
            None if table.attributes is None else table_to_documents(table.attributes),
            on_conflict,
        )

    def upsert_concept(
        self,
        id: Id,
        title: str | _Omitted | None = _Omitted.KEEP,
        content: str | _Omitted | None = _Omitted.KEEP,
        embedding_model: str | _Omitted | None = _Omitted.KEEP,
        *,
        valid_from: Time = None,
        valid_to: Time = None,
        properties: Mapping[str, Any] | None = None,
        on_conflict: str = "replace",
        time_unit: str | None = None,
    ) -> Receipt:
        """Assert a concept. An omitted field or property keeps its value, and None clears it.

        With an interval it follows the rules of `assert_edge`. Without one, a new concept is
        always valid, and a known one is revised wherever it is valid.
        """
        key = checked_id("id", id)
        texts = [
            None if text is _Omitted.KEEP else _one_text(name, text)
            for name, text in zip(_TEXTS, (title, content, embedding_model), strict=True)
        ]
        times = [
            None if at is None else pa.array([self._instant(name, at, time_unit)], _time.TIMESTAMP)
            for name, at in zip(_TIMES, (valid_from, valid_to), strict=True)
        ]
        document = _encoded(properties)
        for name in _TEXTS + _TIMES:
            if properties and name in properties:
                raise InvalidValueError(f"{name} is a field, not a property; pass it as {name}=")
        return self._write(
            "ledger.write_concepts",
            pa.array([key], pa.uint64())
            if type(key) is int and key > 0
            else as_column([key], "id"),
            *texts,
            *times,
            pa.array([document], pa.large_binary()) if document else None,
            list(properties or ()),
            on_conflict,
        )

    def write_concepts(
        self,
        concepts: Table,
        id: Pick = None,
        *,
        on_conflict: str = "replace",
        tz: Zone = None,
        time_unit: str | None = None,
    ) -> Receipt:
        """`upsert_concept` for each row, as one commit.

        The columns are `id` and any of `title`, `content`, `embedding_model`, `valid_from` and
        `valid_to`; the others are properties. A missing column keeps, and a null clears.
        """
        ids, own, further = _concept_columns(concepts, id)
        tz = self._file.tz if tz is None else tz
        return self._write(
            "ledger.write_concepts",
            ids,
            *(
                _text_column(as_column(own[n], f"column {n!r}")) if n in own else None
                for n in _TEXTS
            ),
            *(
                _time.instants(own[n], f"column {n!r}", tz=tz, time_unit=time_unit)
                if n in own
                else None
                for n in _TIMES
            ),
            None if further is None else table_to_documents(further),
            [] if further is None else further.column_names,
            on_conflict,
        )

    def retire_concept(self, id: Id, *, at: Time = None, time_unit: str | None = None) -> Receipt:
        """Hide a concept and its edges from this commit on, until `restore_concept`.

        With `at` the concept instead ends at that instant of valid time, as an edge does.
        """
        key = checked_id("id", id)
        if at is None:
            return self._write("ledger.retire_concept", key)
        return self._write("ledger.end_concept", key, self._instant("at", at, time_unit))

    def restore_concept(self, id: Id) -> Receipt:
        """Show a retired concept and its edges again, from this commit on."""
        return self._write("ledger.restore_concept", checked_id("id", id))

    def _annotate(self, label: str, ids: pa.Array, values: Column) -> int:
        documents = table_to_documents(pa.table({"value": values}))
        return int(self._call("ledger.annotate", checked_text("label", label), ids, documents))


def _encoded(properties: Mapping[str, Any] | None) -> bytes:
    if properties is None:
        return b""
    if not isinstance(properties, Mapping):
        raise InvalidTypeError(f"properties must be a dict, not {type(properties).__name__}")
    return codec.encode(properties)


def _one_text(name: str, text: Any) -> pa.ChunkedArray:
    return as_column([None if text is None else checked_text(name, text)], name)


def _text_column(cells: pa.ChunkedArray) -> Any:
    """Give a column of nothing but nulls, which pandas makes floats, the type of text."""
    return pa.nulls(len(cells), pa.string()) if cells.null_count == len(cells) else cells


def _concept_columns(
    concepts: Table, id: Pick
) -> tuple[pa.ChunkedArray, dict[str, Column], pa.Table | None]:
    """Return the ids, the fields as they were given, and the other columns."""
    if isinstance(concepts, list) and not concepts:
        return key_column(concepts), {}, None
    labels, columns = _columns.labelled_columns(concepts, "concepts", [id], ["node_id"])
    id_at = _columns.find(labels, "node_id") if id is None else column_index(list(labels), id, "id")
    if id_at is None:
        raise MissingColumnError(
            f"no column is named id; pick one of {list(labels)} with id=",
            column="id",
            columns=list(labels),
        )
    found = {name: _columns.find(labels, name, [id_at]) for name in _TEXTS + _TIMES}
    others = [at for at in range(len(labels)) if at != id_at and at not in found.values()]
    return (
        key_column(columns[id_at], f"column {labels[id_at]!r}"),
        {name: columns[at] for name, at in found.items() if at is not None},
        _columns.other_columns(labels, columns, others),
    )
