"""What the formats share that list nodes and edges with their properties."""

from collections.abc import Mapping, Sequence
from typing import Any

import pyarrow as pa

from macrame._dtypes import is_number
from macrame._files import cells
from macrame._files.formats import Contents, Options
from macrame._files.source import Source
from macrame._records import keys_of, labelled


def property_contents(
    ids: Sequence[pa.ChunkedArray],
    node_attributes: Mapping[str, pa.Array],
    edge_attributes: Mapping[str, pa.Array],
    directed: bool,
    options: Options,
) -> Contents:
    """Return the contents for the ids of the nodes, the sources and the targets."""
    nodes = labelled({"node": ids[0]}, node_attributes)
    arguments = usual_ends(options) | {"directed": directed}
    return Contents(weighed_edges(ids[1:], edge_attributes, options), arguments, nodes=nodes)


def usual_ends(options: Options) -> dict[str, Any]:
    """Pick the ends by position, since an attribute may be named "from", unless the caller did."""
    is_picked = options.roles["source"] is not None or options.roles["target"] is not None
    return {} if is_picked else {"source": 0, "target": 1}


def weighed_edges(
    ends: Sequence[pa.ChunkedArray], edge_attributes: Mapping[str, pa.Array], options: Options
) -> pa.Table:
    wanted, attributes = options.roles["weight"], dict(edge_attributes)
    for name, column in attributes.items():
        if name == wanted or (wanted is None and name.lower() == "weight"):
            weights = cells.numbers(pa.chunked_array([column]), name, options.decimal)
            # Gephi and NetworkX leave out a weight of 1.
            attributes[name] = weights.fill_null(1) if is_number(weights.type) else weights
    return labelled({"source": ends[0], "target": ends[1]}, attributes)


def attribute_columns(records: Sequence[Mapping[str, Any]], source: Source) -> dict[str, pa.Array]:
    keys = keys_of(records)
    source.admit(8 * len(keys) * len(records))
    return {key: _column([record.get(key) for record in records]) for key in keys}


def _column(values: list[Any]) -> pa.Array:
    try:
        return pa.array(values)
    except pa.ArrowException, OverflowError:  # no type is declared, so they may be mixed
        return pa.array([None if value is None else str(value) for value in values])
