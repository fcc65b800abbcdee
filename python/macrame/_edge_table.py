"""Users' tables of edges and nodes as checked Arrow columns, one for each role."""

import functools
import itertools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame import _columns, _time
from macrame._columns import Pick
from macrame._dtypes import decoded, is_number, value_type
from macrame._frames import Column, Table, as_column, column_index, is_instance, is_table
from macrame._keys import key_column
from macrame._take import take
from macrame.errors import InvalidTypeError, InvalidValueError


class EdgeTable(NamedTuple):
    """Edges, column by column. A role that no column plays is None."""

    source: pa.ChunkedArray
    target: pa.ChunkedArray
    weight: pa.ChunkedArray | None
    edge_type: pa.ChunkedArray | None
    valid_from: pa.ChunkedArray | None
    valid_to: pa.ChunkedArray | None
    attributes: pa.Table | None
    labels: tuple[Any, ...]
    roles: _columns.Roles
    rows: pa.Array | None = None
    """The uint32 positions of the rows that are left, if some were dropped."""
    dropped: pa.Array | None = None

    def label(self, role: str) -> Any:
        """Return what the user calls the column of a role."""
        return self.labels[getattr(self.roles, role)]

    def checked(self, invalid: str | None) -> EdgeTable:
        """Refuse the first row that cannot be an edge, or drop them all. None offers no choice."""
        faults = [fault for fault in self._faults() if _any(fault[1])]
        if not faults:
            return self
        if invalid != "drop":
            otherwise = ', or pass invalid="drop"' if invalid else ""
            row, role, problem = min((pc.index(bad, True).as_py(), *what) for what, bad in faults)
            column = getattr(self, "valid_from" if role == "time" else role)
            value = column[row].as_py()
            raise InvalidValueError(
                f"column {self.label(role)!r} holds {'null' if value is None else value} in row "
                f"{row}, {problem}; mend the row{otherwise}",
                column=self.label(role),
                row=row,
                value=value,
            )
        bad = functools.reduce(pc.or_, (bad for _, bad in faults))
        rows = pc.indices_nonzero(pc.invert(bad)).cast(pa.uint32())
        kept = {
            role: take(cells, rows)
            for role, cells in zip(self._fields, self, strict=True)
            if isinstance(cells, (pa.ChunkedArray, pa.Table))
        }
        return self._replace(**kept, rows=rows, dropped=pc.indices_nonzero(bad).cast(pa.int64()))

    def _faults(self) -> Iterator[tuple[tuple[str, str], pa.ChunkedArray | None]]:
        """Yield a role, what can be wrong with it, and the rows where that may be so."""
        yield ("source", "which is no id"), _null_ids(self.source)
        yield ("target", "which is no id"), _null_ids(self.target)
        if self.weight is not None:
            yield ("weight", "which is no finite weight"), bad_weights(self.weight)
        if self.valid_from is None or self.valid_to is None:
            return
        if self.roles.time is not None:
            yield ("time", "which is no time"), self.valid_from.is_null()
        else:
            empty = pc.greater_equal(self.valid_from, self.valid_to).fill_null(False)
            yield ("valid_to", f"which is not after {self.label('valid_from')!r}"), empty


def _any(mask: pa.ChunkedArray | None) -> bool:
    return mask is not None and any(chunk.true_count for chunk in mask.chunks)


def _null_ids(ids: pa.ChunkedArray) -> pa.ChunkedArray | None:
    if pa.types.is_dictionary(ids.type) and (
        pa.types.is_floating(ids.type.value_type)
        or any(chunk.dictionary.null_count for chunk in ids.chunks)
    ):
        return decoded(ids).is_null(nan_is_null=True)
    return ids.is_null() if ids.null_count else None


def bad_weights(weights: pa.ChunkedArray) -> pa.ChunkedArray | None:
    """Return where weights are null, NaN or infinite; None says that none is."""
    if not weights.null_count and math.isfinite(pc.sum(weights, min_count=0).as_py()):
        return None
    bad = pc.invert(pc.is_finite(weights)).fill_null(True)
    return bad if _any(bad) else None


_FLOAT64 = pa.float64()
_NUMERIC = (is_number, pa.types.is_decimal, pa.types.is_boolean, pa.types.is_null)


def weight_column(data: Column, label: object) -> pa.ChunkedArray:
    """Return a column of numbers as float64."""
    weights = as_column(data, f"column {label!r}", nan_is_null=False)
    kind = weights.type
    if kind == _FLOAT64:
        return weights
    if not any(test(value_type(kind)) for test in _NUMERIC):
        raise InvalidTypeError(
            f"column {label!r} holds {kind}, and weights are numbers; "
            "cast it, or pass weight=False",
            column=label,
        )
    return decoded(weights).cast(_FLOAT64, safe=False)


def _type_column(data: Column, label: object) -> pa.ChunkedArray:
    types = as_column(data, f"column {label!r}")
    kind = value_type(types.type)
    if pa.types.is_temporal(kind) or pa.types.is_boolean(kind) or pa.types.is_nested(kind):
        raise InvalidTypeError(
            f"column {label!r} holds {kind}, and edge types are strings or integers; "
            "cast it, or pass edge_type=False",
            column=label,
        )
    return key_column(types, f"column {label!r}")


def unchecked_edge_table(
    edges: Table,
    picks: tuple[Pick, ...],
    tz: _time.Zone,
    time_unit: str | None,
    find_time: bool = False,
) -> EdgeTable:
    """Return the columns with the right types, whatever their rows hold."""
    labels, columns = _columns.labelled_columns(edges, "edges", picks, ("source", "target"))
    if labels == (0, 1) and _columns.is_rows(edges) and not columns[0]:
        # A list without rows has whatever columns are asked for.
        picks = (True, True, *(pick is not None and pick is not False for pick in picks[2:]))
        labels = tuple(itertools.compress(_columns.Roles._fields, picks))
        columns = [[]] * len(labels)
    roles = _columns.edge_roles(labels, picks, find_time)
    source, target, weight, edge_type, start, end, time, others = roles
    valid_from = valid_to = None
    if time is not None or start is not None or end is not None:
        valid_from, valid_to = (
            None
            if at is None
            else _time.instants(columns[at], f"column {labels[at]!r}", tz=tz, time_unit=time_unit)
            for at in (start if time is None else time, end)
        )
    table = EdgeTable(
        key_column(columns[source], f"column {labels[source]!r}"),
        key_column(columns[target], f"column {labels[target]!r}"),
        None if weight is None else weight_column(columns[weight], labels[weight]),
        None if edge_type is None else _type_column(columns[edge_type], labels[edge_type]),
        valid_from,
        valid_to if time is None else _just_after(valid_from),
        _columns.other_columns(labels, columns, others),
        labels,
        roles,
    )
    _columns.check_lengths(table[:7])
    return table


def _just_after(instants: pa.ChunkedArray) -> pa.ChunkedArray:
    micros = instants.cast(pa.int64())
    if pc.max(micros).as_py() == _time.LATEST:  # after which no datetime comes
        micros = pc.if_else(pc.equal(micros, _time.LATEST), None, micros)
    return pc.add(micros, 1).cast(_time.TIMESTAMP)


def edge_table(
    edges: Table,
    *,
    source: Pick = None,
    target: Pick = None,
    weight: Pick = None,
    edge_type: Pick = None,
    valid_from: Pick = None,
    valid_to: Pick = None,
    time: Pick = None,
    tz: _time.Zone = None,
    time_unit: str | None = None,
    find_time: bool = False,
) -> EdgeTable:
    """Return the columns of `edges` by role, as `from_edges` reads them.

    Ids are not null, weights are finite float64, and times are `_time.TIMESTAMP`, null at an
    open end. A column named "time" is looked for only with `find_time`.
    """
    picks = (source, target, weight, edge_type, valid_from, valid_to, time)
    return unchecked_edge_table(edges, picks, tz, time_unit, find_time).checked(None)


def node_table(nodes: Table | Column, node_id: Pick) -> tuple[pa.ChunkedArray, pa.Table | None]:
    """Return the ids and the other columns of a table of nodes, or of a plain column of ids."""
    if _columns.is_rows(nodes):
        nodes = list(nodes)
    rows = isinstance(nodes, list) and bool(nodes) and isinstance(nodes[0], (tuple, dict))
    if not rows and not is_table(nodes):
        return key_column(nodes, "nodes"), None
    labels, columns = _columns.labelled_columns(nodes, "nodes", [node_id], ["node_id"])
    # The lone column beside a pandas index of its own may well be an attribute.
    plain = not is_instance(nodes, "pandas", "DataFrame") or is_instance(
        nodes.index, "pandas", "RangeIndex"
    )
    if node_id is not None:
        at = column_index(list(labels), node_id, "node_id")
    elif (found := _columns.find(labels, "node_id")) is not None:
        at = found
    elif plain and (len(labels) == 1 or labels[:1] == (0,)):
        at = 0
    else:
        raise _columns.not_found(labels, "node_id")
    ids = key_column(columns[at], f"column {labels[at]!r}")
    attributes = _columns.other_columns(labels, columns, [i for i in range(len(labels)) if i != at])
    _columns.check_lengths([ids, attributes])
    return ids, attributes
