"""A number for each node, kept as Arrow arrays and read as a mapping."""

import bisect
from collections.abc import ItemsView, Iterator, Mapping, ValuesView
from itertools import chain
from typing import Any, NoReturn

import pyarrow as pa

from macrame import _checks, _frames
from macrame._display import card
from macrame._keymap import KeyMap
from macrame._native import call
from macrame._take import take
from macrame.errors import InvalidTypeError, InvalidValueError, NodeNotFoundError
lazy from macrame._graph.base import GraphBase

_SHOWN_IN_TEXT = 5
_SHOWN_IN_HTML = 10
_BATCH = 1 << 14


def python_values(array: pa.Array) -> Iterator[Any]:
    """Iterate in batches, so that a loop that ends early converts little."""
    starts = range(0, len(array), _BATCH)
    return chain.from_iterable(array.slice(start, _BATCH).to_pylist() for start in starts)


class NodeValues(Mapping[Any, Any]):
    """A read-only mapping from node id to number, which equals the dict it stands for.

    It holds Arrow arrays and makes Python objects only when asked for them.

    >>> import macrame as mc
    >>> cores = mc.from_edges([("a", "b"), ("b", "c"), ("c", "a"), ("c", "d")]).core_number()
    >>> cores
    NodeValues(core, 4 nodes: {'a': 2, 'b': 2, 'c': 2, 'd': 1})
    >>> cores["d"], cores.top(1) == {"a": 2}
    (1, True)
    """

    __slots__ = ("_extra", "_graph", "_name", "_nodes", "_values")

    def __init__(
        self,
        graph: GraphBase,
        values: pa.Array,
        name: str,
        nodes: pa.Array | None = None,
        extra: Mapping[str, pa.Array] | None = None,
    ) -> None:
        """Wrap a result of the core; algorithms call this, users need not.

        `nodes` holds ascending uint32 node numbers when only some nodes have a value, and
        `extra` holds further columns for the tables.
        """
        self._graph = graph
        self._values = values
        self._name = name
        self._nodes = nodes
        self._extra = extra or {}

    @property
    def name(self) -> str:
        """What the values are, which is also the name of their column."""
        return self._name

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Any]:
        return python_values(self._ids())

    def __getitem__(self, node: Any) -> Any:
        try:
            number = self._graph._find(node)
        except (
            InvalidTypeError,
            InvalidValueError,
        ):  # as in a dict, a key of another type is just absent
            number = None
        position = None if number is None else self._position(number)
        if position is None:
            raise NodeNotFoundError(f"node {node!r} has no {self._name}", node=node)
        return self._values[position].as_py()

    def values(self) -> ValuesView[Any]:
        """Return a view of the values."""
        return _Values(self)

    def items(self) -> ItemsView[Any, Any]:
        """Return a view of the (id, value) pairs."""
        return _Items(self)

    def to_dict(self) -> dict[Any, Any]:
        """Return a plain dict from id to value."""
        return dict(self.items())

    def to_arrow(self) -> pa.Table:
        """Return a table with the column `node`, then the values."""
        return pa.table({"node": self._ids(), self._name: self._column(), **self._extra})

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return self.to_arrow().__arrow_c_stream__(requested_schema)

    def __array__(self, *args: object, **options: object) -> NoReturn:
        # NumPy and pandas would otherwise iterate, and quietly take the ids for the values.
        raise InvalidTypeError(
            f"a {self._title()} holds both ids and values; use to_pandas() for a Series of "
            "the values by id, or list() for the ids"
        )

    def to_pandas(self) -> Any:
        """Return a pandas Series indexed by id."""
        pandas = _checks.optional_module("pandas")
        index = pandas.Index(self._ids().to_pandas(), name="node")
        return pandas.Series(self._column().to_numpy(), index=index, name=self._name, copy=True)

    def to_polars(self) -> Any:
        """Return the table of `to_arrow` as a Polars frame."""
        return _checks.optional_module("polars").from_arrow(self.to_arrow())

    def top(self, k: int = 10, *, kind: str | None = None) -> NodeValues:
        """Return the `k` largest values, largest first, with ties in order of id.

        On a graph built with `kinds=`, `kind` keeps to the nodes of one kind.
        """
        k = _checks.integer("k", k)
        source = self._in_node_order()
        first, end = (0, len(self)) if kind is None else source._span_of(kind)
        positions = call("values.top", source._values, first, end, k)
        return _Ranking(*source._rows(positions))

    def attach(
        self, frame: _frames.Table, on: Any, name: str | None = None, *, kind: str | None = None
    ) -> Any:
        """Return a copy of `frame` with a column of the values of the ids in column `on`.

        The column is null where an id has no value. It is named after the values unless
        `name` is given, and replaces any column of that name. On a graph built with `kinds=`,
        `kind` says which kind of id `on` holds.
        """
        if name is not None and not isinstance(name, str):
            raise InvalidTypeError(f"name must be a string, not {type(name).__name__}")
        frame = _frames.as_frame(frame)
        rows = self._graph._lookup(_frames.column_of(frame, on, "on"), kind)
        if self._nodes is not None:
            rows = KeyMap(self._nodes).lookup(rows)
        column = take(self._column(), rows)
        return _frames.with_column(frame, self._name if name is None else name, column)

    def __reduce__(self) -> tuple[Any, ...]:
        nodes_only = self._graph._keep_edges([])
        return type(self), (nodes_only, self._values, self._name, self._nodes, self._extra)

    def __repr__(self) -> str:
        pairs = [f"{row[0]!r}: {row[1]!r}" for row in self._head(_SHOWN_IN_TEXT)]
        listed = ", ".join(pairs + ["..."] * (len(self) > len(pairs)))
        counts = ", ".join(
            f"{count:,} {noun[:-1] if count == 1 else noun}"
            for noun, count in self._counts().items()
        )
        return f"{self._title()}({self._name}, {counts}: {{{listed}}})"

    def _repr_html_(self) -> str:
        header = ["node", self._name, *self._extra]
        return card(self._title(), self._counts(), header, self._head(_SHOWN_IN_HTML), len(self))

    def _title(self) -> str:
        return "NodeValues"

    def _counts(self) -> dict[str, int]:
        return {"nodes": len(self)}

    def _head(self, count: int) -> list[tuple[Any, ...]]:
        ids = (
            self._graph._ids if self._nodes is None else take(self._graph._ids, self._nodes[:count])
        )
        columns = (ids, self._values, *self._extra.values())
        return list(zip(*(column[:count].to_pylist() for column in columns), strict=True))

    def _ids(self) -> pa.Array:
        return self._graph._ids if self._nodes is None else take(self._graph._ids, self._nodes)

    def _column(self) -> pa.Array:
        """Return the values for use in a frame, where unsigned integers would wrap."""
        values = self._values
        return values.cast(pa.int64()) if pa.types.is_unsigned_integer(values.type) else values

    def _position(self, number: int) -> int | None:
        if self._nodes is None:
            return number
        position = self._count_below(number)
        found = position < len(self) and self._nodes[position].as_py() == number
        return position if found else None

    def _count_below(self, number: int) -> int:
        """Return how many of the nodes that have a value come before a node number."""
        nodes = self._nodes
        if nodes is None or not len(nodes):
            return min(number, len(self))
        numbers = memoryview(nodes.buffers()[1]).cast("I")
        return bisect.bisect_left(numbers[nodes.offset : nodes.offset + len(nodes)], number)

    def _span_of(self, kind: str) -> tuple[int, int]:
        first, end = self._graph._kind_range(kind)
        return self._count_below(first), self._count_below(end)

    def _in_node_order(self) -> NodeValues:
        return self

    def _rows(self, positions: pa.Array) -> tuple[Any, ...]:
        """Return the constructor's arguments for the rows at `positions`."""
        nodes = positions if self._nodes is None else take(self._nodes, positions)
        extra = {name: take(column, positions) for name, column in self._extra.items()}
        return self._graph, take(self._values, positions), self._name, nodes, extra


class _Ranking(NodeValues):
    """The result of `top`, whose nodes are in order of value."""

    __slots__ = ("_positions",)

    _nodes: pa.Array
    _positions: dict[int, int]

    def _position(self, number: int) -> int | None:
        if not hasattr(self, "_positions"):
            self._positions = dict(zip(self._nodes.to_pylist(), range(len(self)), strict=True))
        return self._positions.get(number)

    def _in_node_order(self) -> NodeValues:
        descending = call("values.top", self._nodes, 0, len(self), len(self))
        return NodeValues(*self._rows(descending[::-1]))


class _Values(ValuesView[Any]):
    __slots__ = ()

    _mapping: NodeValues

    def __iter__(self) -> Iterator[Any]:
        return python_values(self._mapping._values)

    def __contains__(self, value: object) -> bool:
        return value in iter(self)


class _Items(ItemsView[Any, Any]):
    __slots__ = ()

    _mapping: NodeValues

    def __iter__(self) -> Iterator[tuple[Any, Any]]:
        return zip(self._mapping, self._mapping.values(), strict=True)
