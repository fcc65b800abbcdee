"""Graphs and tables as of a pair of instants."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa

from macrame._checks import flag, integer, number, one_or_many
from macrame._documents.fields import documents_to_columns
from macrame._graph import Subgraph
from macrame._ledger.base import DatabaseBase, Id, checked_id, checked_text, checked_type
from macrame._time import Time
from macrame._values import NodeValues
from macrame.errors import InvalidTypeError

type EdgeTypes = str | Iterable[str | None] | None
type During = tuple[Time, Time] | None


class ReadMethods(DatabaseBase):
    __slots__ = ()

    def load_subgraph(
        self,
        start: Id,
        max_hops: int,
        byte_budget: int = 256 << 20,
        *,
        edge_types: EdgeTypes = None,
        min_weight: float | None = None,
        direction: str = "out",
        as_of_valid: Time = None,
        as_of_recorded: Time = None,
        during: During = None,
        content: bool = False,
        fringe: bool = False,
        signed: bool = False,
        time_unit: str | None = None,
    ) -> Subgraph:
        """Return the concepts within `max_hops` of `start`, and the edges among them.

        The filters bind both the walk and the result. `fringe` adds the edges that leave the last
        ring, with their ends. `SubgraphTooLargeError` is raised as soon as `estimated_bytes()`
        would pass the budget, and `NegativeEdgeWeightError` at a negative weight unless `signed`.
        See `snapshot` for the instants.
        """
        when = self._when(as_of_valid, as_of_recorded, during, time_unit)
        return self._graph(
            "ledger.load_subgraph",
            (*when, *_filters(edge_types, min_weight, content)),
            checked_id("start", start),
            integer("max_hops", max_hops),
            direction,
            integer("byte_budget", byte_budget),
            flag("fringe", fringe),
            flag("signed", signed),
        )

    def snapshot(
        self,
        *,
        edge_types: EdgeTypes = None,
        min_weight: float | None = None,
        as_of_valid: Time = None,
        as_of_recorded: Time = None,
        during: During = None,
        content: bool = False,
        time_unit: str | None = None,
    ) -> Subgraph:
        """Return every visible concept and the edges among them, negative weights too.

        `as_of_recorded` is by default the latest commit. `as_of_valid` is by default
        `as_of_recorded` if that is given, else now. `during=(start, end)` takes its place and
        reads every version that overlaps; None is an open end. `content` is None unless asked for.
        """
        when = self._when(as_of_valid, as_of_recorded, during, time_unit)
        return self._graph("ledger.snapshot", (*when, *_filters(edge_types, min_weight, content)))

    def edges(
        self,
        *,
        edge_types: EdgeTypes = None,
        min_weight: float | None = None,
        as_of_valid: Time = None,
        as_of_recorded: Time = None,
        during: During = None,
        time_unit: str | None = None,
    ) -> pa.Table:
        """Return the edges of `snapshot` as a table, in (source, target, type) order."""
        when = self._when(as_of_valid, as_of_recorded, during, time_unit)
        handle, _, properties = self._call(
            "ledger.snapshot", (*when, *_filters(edge_types, min_weight, False))
        )
        return Subgraph._wrap(handle, None, _table(properties)).edges().drop_columns("row")

    def concepts(
        self,
        *,
        as_of_valid: Time = None,
        as_of_recorded: Time = None,
        during: During = None,
        content: bool = False,
        time_unit: str | None = None,
    ) -> pa.Table:
        """Return the concepts of `snapshot` as a table, in order of `id`.

        Under `during`, a concept has the fields of its last version that overlaps. The column
        `content` is there only if asked for, so that writing the table back does not clear it.
        """
        when = self._when(as_of_valid, as_of_recorded, during, time_unit)
        table = self._graph("ledger.concepts", (*when, *_filters(None, None, content))).nodes()
        renamed = {"node": "id", "id": "id_input", "node_input": "node"}
        return table.rename_columns([renamed.get(name, name) for name in table.column_names])

    def history(self, source: Id, target: Id | None = None) -> pa.Table:
        """Return every version ever believed of the edges from `source`, or of those to `target`.

        Each has its valid interval and its `recorded_from` and `recorded_to`. They are in order
        of target, type and recorded time, whether or not their ends are hidden.
        """
        ends = (
            checked_id("source", source),
            None if target is None else checked_id("target", target),
        )
        return self._graph("ledger.history", *ends).edges().drop_columns("row")

    def annotations(self, label: str) -> NodeValues:
        """Return what `write_back_annotations` stored under `label` on this branch, by id."""
        handle, documents, _ = self._call("ledger.annotations", checked_text("label", label))
        graph = Subgraph._wrap(handle)
        documents = pa.nulls(len(graph), pa.binary()) if documents is None else documents
        values = documents_to_columns(documents, ["value"])["value"]
        return NodeValues(graph, values, "value" if label == "node" else label)

    def _graph(self, operation: str, *arguments: Any) -> Subgraph:
        handle, of_nodes, of_edges = self._call(operation, *arguments)
        # The core has charged the properties in the form that it read them in.
        return Subgraph._wrap(handle, _table(of_nodes), _table(of_edges), charged=False)

    def _when(
        self, valid: Time, recorded: Time, during: During, time_unit: str | None
    ) -> tuple[Any, ...]:
        if during is not None and not (isinstance(during, (tuple, list)) and len(during) == 2):
            raise InvalidTypeError(f"during must be a pair (start, end), not {during!r}")
        return (
            self._instant("as_of_recorded", recorded, time_unit),
            self._instant("as_of_valid", valid, time_unit),
            during and [self._instant("during", end, time_unit) for end in during],
        )


def _filters(edge_types: EdgeTypes, min_weight: float | None, content: bool) -> tuple[Any, ...]:
    if edge_types is not None:
        edge_types = [checked_type(name) for name in one_or_many(edge_types)]
    least = None if min_weight is None else number("min_weight", min_weight)
    return edge_types, least, flag("content", content)


def _table(documents: pa.Array | None) -> pa.Table | None:
    return None if documents is None else pa.table(documents_to_columns(documents))
