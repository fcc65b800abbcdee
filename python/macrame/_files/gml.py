"""GML, read by NetworkX's parser."""

import re
from collections.abc import Mapping
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from macrame._checks import optional_module
from macrame._dtypes import decoded, is_number
from macrame._files import markup
from macrame._files.formats import ID_TYPES, Contents, Options
from macrame._files.ids import type_to_declare, typed_ids
from macrame._files.outgoing import edges_of
from macrame._files.properties import attribute_columns, property_contents
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame.errors import FormatError, MissingColumnError

_SPECIAL = r'[^ -~]|[&"]'  # GML is ASCII


def _parse(source: Source) -> Any:
    nx = optional_module("networkx")
    # Without the flag, which few programs write, the parser refuses parallel edges.
    text = re.sub(r"(?m)^[ \t]*graph\s*\[", r"\g<0> multigraph 1 ", source.text(), count=1)
    try:
        return nx.parse_gml([line for line in re.split(r"[\r\n]+", text) if line], label=None)
    except (
        nx.NetworkXError,
        RecursionError,
        ValueError,
        TypeError,
        AttributeError,
        LookupError,
    ) as e:
        raise FormatError(f"it is not GML: {str(e)[:200]}") from None


def _flat(record: Mapping[str, Any]) -> dict[str, Any]:
    """Return `graphics [ x 1 ]` as `graphics.x`."""
    flat, pending = {}, [("", record)]
    for prefix, inner in pending:
        for key, value in inner.items():
            if isinstance(value, dict):
                pending.append((f"{prefix}{key}.", value))
            else:
                # The parser reads the texts "()" and "[]" as empty sequences.
                flat[prefix + key] = str(value) if isinstance(value, (tuple, list)) else value
    return flat


def read(source: Source, options: Options) -> Contents:
    parsed = _parse(source)
    records = [_flat(data) | {"id": node} for node, data in parsed.nodes.items()]
    nodes = attribute_columns(records, source)
    nodes.setdefault("id", pa.array([], pa.int64()))
    key = options.node_id or parsed.graph.get("id_key")
    if key is None:
        labels = nodes.get("label", pa.array([]))
        key = "label" if len(labels.drop_null().unique()) == len(parsed) > 0 else "id"
    if not isinstance(key, str) or (key not in nodes and len(parsed)):
        raise MissingColumnError(f"node_id {key!r} is not among {list(nodes)}", column=key)
    written = pa.chunked_array([nodes.pop(key, nodes.get("id")).cast(pa.string())])
    nodes.pop("id", None)
    declared = parsed.graph.get("id_type")
    [ids] = typed_ids(
        written, id_type=options.id_type or (declared if declared in ID_TYPES else None)
    )

    edges = list(parsed.edges(data=True))
    place = {node: i for i, node in enumerate(parsed)}
    ends = [ids.take(pa.array([place[edge[end]] for edge in edges], pa.int64())) for end in (0, 1)]
    attributes = attribute_columns([_flat(edge[2]) for edge in edges], source)
    return property_contents([ids, *ends], nodes, attributes, parsed.is_directed(), options)


def _keys(names: list[str], reserved: list[str]) -> list[str]:
    """Return distinct keys that GML allows."""
    keys = list(reserved)
    for name in names:
        key = re.sub(r"^(?![A-Za-z])", "x", re.sub(r"[^A-Za-z0-9_]", "_", name))
        while key in keys:
            key += "_"
        keys.append(key)
    return keys[len(reserved) :]


def _value(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    column = decoded(column)
    column = column.cast(pa.int8()) if column.type == pa.bool_() else column
    text = markup.as_text(column, name)
    if is_number(column.type):
        return pc.replace_substring_regex(pc.ascii_upper(text), "^INF", "+INF")
    return markup.joined('"', markup.escaped(text, _SPECIAL), '"')


def write(graph: Subgraph, sink: pa.NativeFile) -> None:
    nodes, edges = graph.nodes(), edges_of(graph)
    *keys, id_key = _keys([*nodes.column_names[1:], "label"], ["id", "node_for_adding"])
    lines = ["graph [", f"directed {int(graph.directed)}", "multigraph 1"]
    lines += [f'id_key "{id_key}"'] if id_key != "label" else []
    lines += [f'id_type "{id_type}"'] if (id_type := type_to_declare(graph)) else []
    sink.write(("\n  ".join(lines) + "\n").encode())

    numbers = pc.cumulative_sum(pa.repeat(1, len(nodes)), start=-1)
    labels = markup.as_text(nodes[0], "node")
    nodes = pa.table([numbers, labels, *nodes.columns[1:]], names=["id", id_key, *keys])
    reserved = ["source", "target", "key", "u_for_edge", "v_for_edge"]
    names = [*reserved[:2], *_keys(edges.column_names[2:], reserved)]
    edges = pa.table([*graph._edge_ends(), *edges.columns[2:]], names=names)
    for kind, table in (("node", nodes), ("edge", edges)):
        for batch in markup.batches(table):
            parts = [
                markup.joined(f" {key} ", _value(batch[key], key)) for key in batch.column_names
            ]
            markup.write_lines(sink, f"  {kind} [", *parts, " ]")
    sink.write(b"]\n")
