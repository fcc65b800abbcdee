"""Conversion from and to NetworkX's graphs."""

import contextlib
from collections.abc import Iterable
from typing import Any

import pyarrow as pa
lazy import pyarrow.compute as pc

from macrame._checks import flag, optional_module
from macrame._frames import as_column, is_instance
from macrame._graph import Subgraph, from_edges
from macrame._records import column_of, keys_of, labelled, records_of
from macrame._time import Zone
from macrame.errors import InvalidTypeError, InvalidValueError, MissingColumnError


def from_networkx(
    graph: Any,
    weight: str | bool | None = None,
    *,
    node_attributes: Iterable[str] | None = None,
    edge_attributes: Iterable[str] | None = None,
    edge_type: str | bool | None = None,
    valid_from: str | bool | None = None,
    valid_to: str | bool | None = None,
    time: str | None = None,
    invalid: str = "raise",
    tz: Zone = None,
    time_unit: str | None = None,
) -> Subgraph:
    """Return a NetworkX graph of any of the four classes as a `Subgraph`.

    `weight` names the edge attribute to weigh by, "weight" if there is one, and False none. As in
    NetworkX, an edge without it weighs 1. All attributes come along unless the two lists choose
    some. A multigraph's keys are the attribute "key", unless they only count parallel edges.
    The other options are those of `from_edges`.
    """
    if not is_instance(graph, "networkx", "Graph"):
        raise InvalidTypeError(f"expected a NetworkX graph, not {type(graph).__name__}")
    if not isinstance(weight, str | int | None):
        raise InvalidTypeError(f"weight must be an attribute's name, not {type(weight).__name__}")
    ids = _ids(list(graph))
    triples = list(graph.edges(data=True))
    ends = {
        name: pa.array([triple[end] for triple in triples], ids.type)
        for end, name in enumerate(("source", "target"))
    }
    records = [triple[2] for triple in triples]
    if graph.is_multigraph() and _has_own_keys(graph):
        records = [{"key": key, **data} for *_, key, data in graph.edges(keys=True, data=True)]
    attributes = _columns(records, edge_attributes, "edge_attributes")
    if weight is None or weight is True:
        weight = "weight" if weight or any("weight" in record for record in records) else False
    if weight is not False:
        if records and not any(weight in record for record in records):
            raise MissingColumnError(
                f"no edge has the attribute {weight!r}; they have {keys_of(records)}", column=weight
            )
        weights = [record.get(weight, 1) for record in records] or pa.array([], "float64")
        attributes[weight] = as_column(weights, f"the attribute {weight!r}")
    nodes = _columns(list(graph.nodes.values()), node_attributes, "node_attributes")
    return from_edges(
        labelled(ends, attributes),
        source=0,
        target=1,
        weight=False if weight is False else 2 + list(attributes).index(weight),
        nodes=labelled({"node": ids}, nodes),
        node_id=0,
        directed=graph.is_directed(),
        edge_type=edge_type,
        valid_from=valid_from,
        valid_to=valid_to,
        time=time,
        invalid=invalid,
        tz=tz,
        time_unit=time_unit,
    )


def _has_own_keys(multigraph: Any) -> bool:
    bundles = (keyed for _, near in multigraph.adjacency() for keyed in near.values())
    return any(list(keyed) != list(range(len(keyed))) for keyed in bundles)


def _ids(nodes: list[Any]) -> pa.ChunkedArray:
    with contextlib.suppress(InvalidTypeError):
        ids = as_column(nodes or pa.array([], pa.int64()))
        if not pa.types.is_nested(ids.type):
            return ids
    kinds = sorted({type(node).__name__ for node in nodes})
    raise InvalidTypeError(
        f"ids must be all 64-bit integers, all strings or all times, and the nodes are "
        f"{' and '.join(kinds)}; rename them, as with nx.relabel_nodes(graph, str)"
    )


def _columns(records: list[Any], wanted: Iterable[str] | None, option: str) -> dict[Any, Any]:
    is_scalar = getattr(wanted, "ndim", 1) != 1
    if isinstance(wanted, str) or not isinstance(wanted, Iterable | None) or is_scalar:
        raise InvalidTypeError(f"{option} must be a list of names, not {wanted!r}")
    present = keys_of(records)
    keys = present if wanted is None else list(wanted)
    if records and (missing := [key for key in keys if key not in present]):
        raise MissingColumnError(f"{option} has {missing}, but there are only {present}")
    return {key: column_of(records, key, option) for key in keys}


def to_networkx(graph: Subgraph, multigraph: bool | None) -> Any:
    nx = optional_module("networkx")
    nodes, edges = graph.nodes(), graph.edges()
    ends = pa.table(graph._edge_ends(), names=["a", "b"])
    if not graph.directed:
        low, high = pc.min_element_wise(*ends.columns), pc.max_element_wise(*ends.columns)
        ends = pa.table({"a": low, "b": high})
    has_parallel = len(ends.group_by(["a", "b"]).aggregate([])) < len(ends)
    multigraph = has_parallel if multigraph is None else flag("multigraph", multigraph)
    if has_parallel and not multigraph:
        raise InvalidValueError("the graph has parallel edges; merge them with simplify() first")
    result = getattr(nx, f"{'Multi' * multigraph}{'Di' * graph.directed}Graph")()
    result.add_nodes_from(
        zip(nodes[0].to_pylist(), records_of(nodes.remove_column(0)), strict=True)
    )
    attributes = records_of(edges.select(range(2, edges.num_columns - 1)))
    result.add_edges_from(zip(edges[0].to_pylist(), edges[1].to_pylist(), attributes, strict=True))
    return result
