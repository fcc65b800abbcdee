"""New graphs cut from a graph. They keep its ids, its attributes and each edge's `row`."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any, Self

import pyarrow as pa
lazy import pyarrow.dataset

from macrame import _time
from macrame._checks import choice, integer
from macrame._frames import Column, as_column, is_instance
from macrame._graph.paths import PathMethods
from macrame._graph.routes import Direction
from macrame._native import call
from macrame._time import Time, Zone
from macrame.errors import InvalidValueError

_MERGES = ("sum", "min", "max", "mean", "count")


class ViewMethods(PathMethods):
    __slots__ = ()

    def _view(self, operation: str, *arguments: Any) -> Self:
        extras = self._extras
        traced = extras.node_attributes is not None or extras.edge_attributes is not None
        return self._cut(*call(operation, self._handle, traced, *arguments))

    def subgraph(self, ids: Any) -> Self:
        """Return the given nodes, or one, and the edges among them.

        >>> import macrame as mc
        >>> mc.from_edges([(10, 50), (50, 90)]).subgraph([50, 90]).edges().to_pylist()
        [{'source': 50, 'target': 90, 'row': 1}]
        """
        return self._view("subgraph.induced", self._several(ids))

    def without(self, ids: Any) -> Self:
        """Return the graph less the given nodes, or one, and their edges."""
        return self._view("subgraph.without", self._several(ids))

    def ego(self, node: Any, hops: int = 1, direction: Direction = "out") -> Self:
        """Return the nodes within `hops` edges of a node, and the edges among them."""
        self._number(node)  # one node, where bfs would take a list too
        reached = self.bfs(node, cutoff=integer("hops", hops), direction=direction)._nodes
        return self if reached is None else self._view("subgraph.induced", reached)

    def filter_edges(self, mask: Column) -> Self:
        """Return all nodes and the edges where `mask` is true; null counts as false.

        `mask` is a boolean for each row of `edges()`, by position, or a pyarrow expression over
        its columns.
        """
        if is_instance(mask, "pyarrow.compute", "Expression"):
            mask = _evaluated(mask, self.edges())
        flags = as_column(mask, "mask")
        if flags.null_count == len(flags):  # such as an empty list, which has no type
            flags = pa.nulls(len(flags), pa.bool_())
        return self._view("subgraph.filter_edges", flags)

    def reverse(self) -> Self:
        """Return the graph with source and target of each edge exchanged."""
        return self._make(call("subgraph.reverse", self._handle), self._extras)

    def undirected(self) -> Self:
        """Return the same edges without direction; `a → b` and `b → a` stay two."""
        return self._make(call("subgraph.undirected", self._handle), self._extras)

    def simplify(self, how: str | None = None) -> Self:
        """Return the graph without loops, and with parallel edges merged.

        `how` is "sum", "min", "max", "mean" or "count", and a weighted graph must name it. "min"
        and "max" keep the lightest or heaviest edge with all its columns. The others make a new
        edge, which has the `row` of the first and no type, times or attributes.
        """
        merge = "" if how is None else choice("how", how, _MERGES)
        if merge in ("min", "max"):
            return self._view("subgraph.simplify", merge)
        name = "weight" if merge == "count" else self._extras.weight_name
        bare = self._make(
            self._handle, self._extras._replace(edge_attributes=None, weight_name=name)
        )
        return bare._view("subgraph.simplify", merge)

    @property
    def interval(self) -> tuple[datetime | None, datetime | None] | None:
        """The `(start, end)` of the time view that made this graph, or None."""
        if not self._extras.interval:
            return None
        start, end = self._extras.interval
        return _time.as_datetime(start), None if end > _time.LATEST else _time.as_datetime(end)

    def _instant(self, value: Time, name: str, tz: Zone, time_unit: str | None) -> int:
        zone = self._extras.tz if tz is None else _time.zone(tz)
        unit = _time.unit(time_unit) or self._extras.time_unit
        return _time.instant(value, name, tz=zone, time_unit=unit)

    def _window(self, start: int, end: int) -> Self:
        view = self._view("subgraph.window", start, end)
        view._extras = view._extras._replace(interval=(start, end))
        return view

    def at(self, t: Time, *, tz: Zone = None, time_unit: str | None = None) -> Self:
        """Return the edges that hold at an instant, and their nodes.

        Here and in the windows, `tz` and `time_unit` default to those of `from_edges`.
        """
        micros = self._instant(t, "t", tz, time_unit)
        return self._window(micros, micros + 1)

    def window(
        self,
        start: Time | None = None,
        end: Time | None = None,
        *,
        tz: Zone = None,
        time_unit: str | None = None,
    ) -> Self:
        """Return the edges that overlap `[start, end)`, and their nodes. None is an open end."""
        return self._window(
            _time.ALWAYS if start is None else self._instant(start, "start", tz, time_unit),
            _time.FOREVER if end is None else self._instant(end, "end", tz, time_unit),
        )

    def windows(
        self,
        every: Any,
        period: Any = None,
        *,
        start: Time | None = None,
        end: Time | None = None,
        tz: Zone = None,
        time_unit: str | None = None,
    ) -> Iterator[Self]:
        """Yield a `window` of length `period` for each step of `every`, empty ones too.

        Both are timedeltas or texts such as "7d", and `period` defaults to `every`. Windows
        begin at `start` and before `end`, by default the first and the last time of any edge.
        Each has its bounds in `interval`.
        """
        unit = _time.unit(time_unit) or self._extras.time_unit
        step = _time.duration(every, "every", time_unit=unit)
        length = step if period is None else _time.duration(period, "period", time_unit=unit)
        first, last = call("subgraph.span", self._handle)
        if start is not None:
            first = self._instant(start, "start", tz, time_unit)
        if end is not None:
            last = self._instant(end, "end", tz, time_unit)
        return (self._window(t, min(t + length, _time.FOREVER)) for t in range(first, last, step))


def _evaluated(expression: Any, table: pa.Table) -> pa.ChunkedArray:
    try:
        return pyarrow.dataset.dataset(table).to_table(columns={"mask": expression})["mask"]
    except pa.ArrowException as error:
        reason = str(error).partition("\n")[0]
        raise InvalidValueError(f"mask does not fit {table.column_names}: {reason}") from None
