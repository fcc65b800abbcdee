"""Finding the column that plays each role in a table of edges or nodes."""

import functools
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import Any, NamedTuple

import pyarrow as pa

from macrame._frames import (
    Column,
    Table,
    as_column,
    as_frame,
    cells_of,
    column_index,
    is_instance,
    labels_of,
)
from macrame.errors import InvalidTypeError, InvalidValueError, MissingColumnError

type Pick = str | int | None
"""A column's name or position; None finds it by its usual name, and False leaves it out."""

_USUAL_NAMES = {
    "source": ("source", "src", "from"),
    "target": ("target", "dst", "to"),
    "node_id": ("node", "id", "node_id"),
}


class Roles(NamedTuple):
    """The position of each role's column, and of those that play none."""

    source: int
    target: int
    weight: int | None
    edge_type: int | None
    valid_from: int | None
    valid_to: int | None
    time: int | None
    others: tuple[int, ...]


def labelled_columns(
    data: Table, name: str, picks: Sequence[Pick] = (), roles: Sequence[str] = ()
) -> tuple[tuple[Any, ...], Sequence[Column]]:
    """Return the labels and the columns of a table or a list of rows, converting nothing.

    Rows without names are labelled by position. A level of a pandas index follows the columns if
    `picks` name it, or if it has a usual name of one of the `roles`.
    """
    if isinstance(data, pa.Table):
        return tuple(data.schema.names), data.columns
    if is_instance(data, "polars", "DataFrame"):
        return tuple(data.columns), data.get_columns()
    if is_instance(data, "pandas", "DataFrame"):
        pairs = list(data.items())
        if any(data.index.names):
            pairs += _index_levels(data, picks, roles)
        return tuple([label for label, _ in pairs]), [cells for _, cells in pairs]
    if is_instance(data, "numpy", "ndarray") and data.ndim == 2:
        return tuple(range(data.shape[1])), list(data.T)
    if is_rows(data):
        return _transposed(list(data), name)
    frame = as_frame(data, name)
    labels = tuple(labels_of(frame))
    return labels, [cells_of(frame, at) for at in range(len(labels))]


def is_rows(data: object) -> bool:
    """Test for plain Python that can only be read row by row."""
    if is_instance(data, "networkx.classes.reportviews", "EdgeViewABC"):
        return True
    streams = hasattr(data, "__arrow_c_stream__")
    return not streams and isinstance(data, (list, tuple, Set, Iterator))


def _index_levels(frame: Any, picks: Sequence[Pick], roles: Sequence[str]) -> list[tuple[str, Any]]:
    present = {str(label).lower() for label in frame.columns}
    usual = [name for role in roles for name in _USUAL_NAMES[role]]
    named = [pick for pick in picks if isinstance(pick, str)]
    # Two columns under a grouping of two keys are its results, and must not pass for the ends.
    grouped = len(present) == 2 <= frame.index.nlevels and present.isdisjoint(usual) and not named
    return [
        (level, frame.index.get_level_values(at))
        for at, level in enumerate(frame.index.names)
        if isinstance(level, str)
        and level.lower() not in present
        and (grouped or level in named or level.lower() in usual)
    ]


def _transposed(rows: Sequence[Any], name: str) -> tuple[tuple[Any, ...], Sequence[Column]]:
    if not rows:
        return (0, 1), [[], []]
    kinds = set(map(type, rows))
    if all(issubclass(kind, Mapping) for kind in kinds):
        labels = tuple({label: None for row in rows for label in row})
        return labels, [[row.get(label) for row in rows] for label in labels]
    if not all(issubclass(kind, (tuple, list)) for kind in kinds):
        raise InvalidTypeError(f"{name} must be a table, or a list of tuples or of dicts")
    widths = list(map(len, rows))
    if min(widths) != max(widths):
        row = next(row for row, width in enumerate(widths) if width != widths[0])
        raise InvalidValueError(
            f"row {row} of {name} has {widths[row]} values and row 0 has {widths[0]}", row=row
        )
    labels = tuple(getattr(rows[0], "_fields", range(widths[0])))
    columns = list(map(list, zip(*rows, strict=True)))
    if len(labels) > 1 and labels[0] == 0 and set(map(type, columns[-1])) == {dict}:
        names, attributes = _transposed(columns.pop(), name)  # (u, v, {...}), as NetworkX has them
        return labels[:-1] + names, [*columns, *attributes]
    return labels, columns


def other_columns(
    labels: Sequence[Any], columns: Sequence[Column], positions: Sequence[int]
) -> pa.Table | None:
    """Return the columns at `positions` as a table, or None if there are none."""
    if not positions:
        return None
    cells = [as_column(columns[at], f"column {labels[at]!r}") for at in positions]
    check_lengths(cells)
    return pa.table(cells, names=[str(labels[at]) for at in positions])


def check_lengths(columns: Sequence[Any]) -> None:
    """Refuse columns, or tables, that are not of one length. None is skipped."""
    lengths = {len(column) for column in columns if column is not None}
    if len(lengths) > 1:
        raise InvalidValueError(f"the columns differ in length: {sorted(lengths)}")


def find(labels: Sequence[Any], role: str, taken: Sequence[int | None] = ()) -> int | None:
    """Return the free column that has one of the role's usual names, in any letter case."""
    usual = _USUAL_NAMES.get(role, (role,))
    found = [
        at
        for at, label in enumerate(labels)
        if isinstance(label, str) and label.lower() in usual and at not in taken
    ]
    if len(found) > 1:
        raise InvalidValueError(
            f"each of the columns {[labels[at] for at in found]} could be the {role}; "
            f"pick one with {role}=",
            columns=list(labels),
        )
    return found[0] if found else None


def not_found(labels: Sequence[Any], role: str) -> MissingColumnError:
    """Return the error for a role that must be filled."""
    return MissingColumnError(
        f"no column is named {' or '.join(_USUAL_NAMES.get(role, (role,)))}; "
        f"pick one of {list(labels)} with {role}=",
        column=role,
        columns=list(labels),
    )


def edge_roles(labels: tuple[Any, ...], picks: tuple[Pick, ...], find_time: bool) -> Roles:
    """Return the roles of an edge table's columns; `picks` are in the order of `Roles`."""
    try:
        return _edge_roles(labels, find_time, *picks)
    except TypeError as error:
        raise InvalidTypeError(f"pick each column by its name or position ({error})") from None


@functools.lru_cache(128, typed=True)
def _edge_roles(labels: tuple[Any, ...], find_time: bool, *picks: Pick) -> Roles:
    asked = dict(zip(Roles._fields, picks, strict=False))
    roles: dict[str, Any] = dict.fromkeys(asked)
    for role, pick in asked.items():
        if pick is not None and not isinstance(pick, bool):
            roles[role] = column_index(list(labels), pick, role)
    if roles["time"] is not None and (roles["valid_from"], roles["valid_to"]) != (None, None):
        raise InvalidValueError("time= marks instants, so it cannot go with valid_from or valid_to")
    for role, pick in asked.items():
        if role == "time":
            wanted = find_time and roles["valid_from"] is None and roles["valid_to"] is None
        else:
            wanted = roles["time"] is None or not role.startswith("valid_")
        if pick is True or (pick is None and wanted):
            roles[role] = find(labels, role, list(roles.values()))
        if pick is True and roles[role] is None:
            raise not_found(labels, role)
    headerless = all(type(label) is int for label in labels[:2])
    for role in ("source", "target"):
        free = [at for at in range(len(labels))[:2] if at not in roles.values()]
        if roles[role] is None:
            if not free or not (headerless or len(labels) == 2):
                raise not_found(labels, role)
            roles[role] = free[0]
    others = tuple(at for at in range(len(labels)) if at not in roles.values())
    return Roles(**roles, others=others)
