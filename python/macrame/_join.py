"""The to-one join."""

from functools import partial
from typing import Any

import pyarrow as pa
lazy import pandas as pd

from macrame import _checks, _frames
from macrame._frames import Column, Table, cells_named, is_index_level
from macrame._keymap import KeyMap
from macrame._keys import key_column, naming
from macrame._native import call
from macrame._take import by_rows, row_count, take, take_by, take_columns
from macrame.errors import DuplicateKeyError, InvalidTypeError, InvalidValueError

__all__ = ["join"]

_KINDS = ("left", "inner", "semi", "anti")


def join(
    left: Table,
    right: Table,
    on: Any = None,
    how: str = "left",
    *,
    left_on: Any = None,
    right_on: Any = None,
    suffix: str = "_right",
    duplicates: str = "error",
) -> Table:
    """Give each row of `left` the columns of the one row of `right` that has its key.

    The result is the kind of frame that `left` is, in its order and under its pandas index.

    `on` names the key column or columns of both sides, by default all that they share;
    `left_on` and `right_on` name them apart. `how` is "left" (all rows, with nulls where
    nothing matches), "inner" (the rows that match), or "semi" or "anti" (the rows that match or
    do not, without new columns). A right column whose name is taken gets `suffix`. A key that
    repeats in `right` raises `DuplicateKeyError`, unless `duplicates` is "first" or "last".

    >>> flights = {"tailnum": ["N22", "N99", "N10"]}
    >>> join(flights, {"tailnum": ["N10", "N22"], "seats": [55, 182]}, on="tailnum")
    {'tailnum': ['N22', 'N99', 'N10'], 'seats': [182, None, 55]}
    """
    left = _frames.as_frame(left, "left")
    return PreparedJoin(left, right, on, how, left_on, right_on, suffix, duplicates).apply(left)


class PreparedJoin:
    """The right side of a join, ready for any frame with the columns of `left`. It pickles."""

    def __init__(
        self,
        left: Table,
        right: Table,
        on: Any,
        how: str,
        left_on: Any,
        right_on: Any,
        suffix: str,
        duplicates: str,
    ) -> None:
        self.how = _checks.choice("how", how, _KINDS)
        if not isinstance(suffix, str):
            raise InvalidTypeError(f"suffix must be a string, not {type(suffix).__name__}")
        right = _frames.as_frame(right, "right")
        left_labels, right_labels = _frames.labels_of(left), _frames.labels_of(right)
        left_on, right_on = _key_names(left_labels, right_labels, on, left_on, right_on)
        self.on = [_label(left, left_labels, name, "the left key") for name in left_on]
        right_on = [_label(right, right_labels, name, "the right key") for name in right_on]

        merged = [name for name, other in zip(right_on, self.on, strict=True) if name == other]
        carried = [i for i, label in enumerate(right_labels) if label not in merged]
        if how in ("semi", "anti"):
            carried = []
        wanted = [right_labels[i] for i in carried]
        if not isinstance(left, dict) and _frames.library_of(left) != "pandas":
            wanted = list(map(str, wanted))
        self.labels = _new_labels(left_labels, wanted, suffix)
        self.columns = [_cells_for(left, right, i, right_labels[i]) for i in carried]
        self.subject = f"joining {self.on} to {right_on}"
        with naming(self.subject, DuplicateKeyError):
            self.keys = KeyMap._of(_keys(right, right_on), duplicates)

    def apply(self, left: Table) -> Table:
        """Return the join of one frame."""
        run = partial(self._look_up, _keys(left, self.on))
        if self.how == "left":
            columns = take_columns(self.columns, partial(run, "keymap.take"))
            return _frames.add_columns(left, self.labels, columns)
        kept, rows = run("keymap.match", self.how != "anti", bool(self.columns))
        if len(kept) < row_count(left):
            left = _filtered(left, kept)
        columns = take_columns(self.columns, by_rows(rows)) if self.columns else []
        return _frames.add_columns(left, self.labels, columns)

    def _look_up(self, keys: list[pa.ChunkedArray], operation: str, *arguments: Any) -> Any:
        with naming(self.subject, InvalidTypeError):
            return call(operation, self.keys._handle, keys, *arguments)


def _key_names(
    left: list[Any], right: list[Any], on: Any, left_on: Any, right_on: Any
) -> tuple[list[Any], list[Any]]:
    if (left_on is None) != (right_on is None) or (on is not None and left_on is not None):
        raise InvalidValueError("name the key with on=, or with both left_on= and right_on=")
    if left_on is None:
        left_on = right_on = _shared(left, right) if on is None else on
    left_on, right_on = _listed(left_on, left), _listed(right_on, right)
    if not left_on or len(left_on) != len(right_on):
        raise InvalidValueError(
            f"the key needs as many columns on each side, at least one, but is {left_on} on the "
            f"left and {right_on} on the right; the tables have {left} and {right}"
        )
    return left_on, right_on


def _shared(left: list[Any], right: list[Any]) -> list[Any]:
    """Return the labels of both sides, but for pyarrow's names of an unnamed pandas index."""
    return [x for x in left if x in right and not str(x).startswith("__index_level_")]


def _listed(names: Any, labels: list[Any]) -> list[Any]:
    several = isinstance(names, list) or (isinstance(names, tuple) and names not in labels)
    return list(names) if several or _frames.is_instance(names, "pandas", "Index") else [names]


def _label(frame: Table, labels: list[Any], wanted: Any, role: str) -> Any:
    if is_index_level(frame, wanted, labels):
        return wanted
    return labels[_frames.column_index(labels, wanted, role)]


def _keys(frame: Table, labels: list[Any]) -> list[pa.ChunkedArray]:
    present = _frames.labels_of(frame)
    return [key_column(cells_named(frame, present, x, "the key"), f"column {x!r}") for x in labels]


def _new_labels(taken: list[Any], wanted: list[Any], suffix: str) -> list[Any]:
    labels = [_suffixed(label, suffix) if label in taken else label for label in wanted]
    for label in labels:
        if label in taken or labels.count(label) > 1:
            raise InvalidValueError(
                f"the result would have two columns {label!r}; rename one, or pass another suffix"
            )
    return labels


def _suffixed(label: Any, suffix: str) -> Any:
    """Add to the top level of a label that has several, as pandas does."""
    has_levels = isinstance(label, tuple) and label
    return (f"{label[0]}{suffix}", *label[1:]) if has_levels else f"{label}{suffix}"


def _cells_for(left: Table, right: Table, position: int, label: Any) -> Column:
    """Return a column of the right side in the library of the left."""
    cells = _frames.cells_of(right, position)
    library = _frames.library_of(left)
    if isinstance(left, dict) and isinstance(right, dict) and _frames.library_of(cells) != "pandas":
        return cells
    if library != "pyarrow" and library == _frames.library_of(cells):
        return cells
    return _frames.column_like(_frames.as_column(cells, f"column {label!r}"), left, label)


def _filtered(frame: Table, rows: pa.Array) -> Table:
    """Return some rows under their own pandas index, or with what pyarrow noted of pandas."""
    if _frames.library_of(frame) == "pandas":
        return take_by(frame, by_rows(rows), _index_at(frame.index, rows))
    taken = take(frame, rows)
    is_arrow = isinstance(frame, (pa.Table, pa.RecordBatch))
    return taken.replace_schema_metadata(frame.schema.metadata) if is_arrow else taken


def _index_at(index: Any, rows: pa.Array) -> Any:
    if isinstance(index, pd.RangeIndex) and (index.start, index.step) == (0, 1):
        labels = _frames.adopt_values(call("gather.numbers", rows), index.dtype)
    elif index.dtype == "int64":
        labels = take(index.to_numpy(), rows)
    else:
        return index.take(rows.to_numpy())
    return pd.Index(labels, name=index.name, copy=False)
