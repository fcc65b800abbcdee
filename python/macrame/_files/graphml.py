"""GraphML, read as a stream by expat."""

from typing import Any, NamedTuple
from xml.parsers import expat

import pyarrow as pa
import pyarrow.compute as pc

from macrame._dtypes import decoded, is_number
from macrame._files import markup
from macrame._files.formats import ID_TYPES, Contents, Options
from macrame._files.ids import type_to_declare, typed_ids
from macrame._files.outgoing import edges_of
from macrame._files.properties import property_contents
from macrame._files.source import Source
from macrame._graph import Subgraph
from macrame.errors import FormatError, InvalidValueError

_TYPES = {"boolean": pa.bool_(), "float": pa.float64(), "double": pa.float64()}
_TYPES |= dict.fromkeys(("int", "integer", "long"), pa.int64())
_SPECIAL = r'[&<>"\t\n\r]'
_FORBIDDEN = "[\\x00-\\x08\\x0b\\x0c\\x0e-\\x1f\ufffe\uffff]"


class _Key(NamedTuple):
    name: str
    type: str
    domain: str
    default: dict[int, str]
    values: dict[str, dict[int, str]]
    """By kind of element, then by its number."""


class _Document:
    """Collects what expat reports."""

    def __init__(self) -> None:
        self.keys: dict[str, _Key] = {}
        self.nodes: list[str] = []
        self.sources: list[str] = []
        self.targets: list[str] = []
        self.directions: set[bool] = set()
        self.directed: bool | None = None
        self._open: list[tuple[str, Any]] = [("", None)]
        self._text: list[str] = []

    def start(self, tag: str, attributes: dict[str, str]) -> None:
        space, _, name = tag.rpartition(" ")
        parent, around = self._open[-1]
        if (space and "graphdrawing" not in space) or parent in ("data", "other"):
            name = "other"  # an extension, such as yEd's shapes
        if not parent and name != "graphml":
            raise FormatError("it is XML, but not GraphML")
        try:
            self._open.append((name, self._begin(name, attributes, parent, around)))
        except KeyError as missing:
            raise FormatError(f"a <{name}> lacks {missing}, or no <key> declares it") from None

    def _begin(self, name: str, attributes: dict[str, str], parent: str, around: Any) -> Any:
        """Return what the element's children need to know."""
        if name == "data":
            self._text.clear()
            return self.keys[attributes["key"]].values.setdefault(parent, {})
        if name == "node":
            self.nodes.append(attributes["id"])
            return len(self.nodes) - 1
        if name == "edge":
            self.sources.append(attributes["source"])
            self.targets.append(attributes["target"])
            own = attributes.get("directed")
            self.directions.add(bool(around) if own is None else own.lower() in ("true", "1"))
            return len(self.sources) - 1
        if name == "key":
            get, key = attributes.get, attributes["id"]
            kind = get("attr.type", "string").lower()
            self.keys[key] = _Key(get("attr.name", key), kind, get("for", "all"), {}, {})
            return self.keys[key]
        if name == "default" and parent == "key":
            self._text.clear()
            return around.default
        if name == "graph":
            directed = attributes.get("edgedefault", "directed").lower() != "undirected"
            if parent == "graphml" and self.directed is not None:
                raise FormatError("it holds more than one graph")
            self.directed = directed if self.directed is None else self.directed
            return directed
        if name == "hyperedge":
            raise FormatError("it has a hyperedge, and an edge here has two ends")
        return None

    def characters(self, text: str) -> None:
        if self._open[-1][0] in ("data", "default"):
            self._text.append(text)

    def end(self, _: str) -> None:
        name, values = self._open.pop()
        if name in ("data", "default") and values is not None:
            parent, number = self._open[-1]
            values[number if parent in ("node", "edge") else 0] = "".join(self._text)


def _refuse_definitions(name: str, system: str, public: str, has_subset: bool) -> None:
    if has_subset:
        raise FormatError(
            "its DOCTYPE defines entities or defaults, which could expand without end"
        )


def _parse(source: Source) -> _Document:
    document, parser = _Document(), expat.ParserCreate(namespace_separator=" ")
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = _refuse_definitions  # type: ignore[assignment]
    parser.StartElementHandler, parser.EndElementHandler = document.start, document.end
    parser.CharacterDataHandler = document.characters
    try:
        parser.Parse(source.read().to_pybytes().lstrip(b" \t\r\n"), True)
    except FormatError as error:
        vars(error)["line"] = parser.CurrentLineNumber
        raise
    except (expat.ExpatError, LookupError, ValueError) as error:
        raise FormatError(f"it is not well-formed XML: {error}") from None
    if document.directed is None:
        raise FormatError("it has no <graph>")
    return document


def _attributes(document: _Document, domain: str, count: int, source: Source) -> dict[str, Any]:
    keys = [
        key
        for key in document.keys.values()
        if domain in key.values or (key.default and key.domain in (domain, "all"))
    ]
    source.admit(count * sum(8 + len(key.default.get(0, "")) for key in keys))
    columns: dict[str, pa.Array] = {}
    for key in keys:
        column = pa.array(
            map(key.values.get(domain, {}).get, range(count)), pa.string(), size=count
        )
        column = _typed(column.fill_null(key.default[0]) if key.default else column, key)
        # NetworkX declares a name once for each type that its values have.
        if (earlier := columns.get(key.name)) is not None:
            numeric = is_number(earlier.type) and is_number(column.type)
            kind = pa.float64() if numeric else pa.string()
            column = pc.coalesce(earlier.cast(kind), column.cast(kind))
        columns[key.name] = column
    return columns


def _typed(column: pa.Array, key: _Key) -> pa.Array:
    if key.type not in _TYPES:
        return column
    column = pc.utf8_trim_whitespace(column)
    try:
        return pc.if_else(pc.equal(column, ""), None, column).cast(_TYPES[key.type])
    except pa.ArrowInvalid as error:
        raise FormatError(f"{key.name!r} is declared as {key.type}: {error}") from None


def read(source: Source, options: Options) -> Contents:
    document = _parse(source)
    if len(document.directions) > 1 and options.directed is None:
        raise FormatError("it mixes directed and undirected edges; pass directed=True or False")
    marks = (
        k.values.get("graph", {}).get(0) for k in document.keys.values() if k.name == "id_type"
    )
    id_type = options.id_type or next((mark for mark in marks if mark in ID_TYPES), None)
    written = document.nodes, document.sources, document.targets
    ids = typed_ids(*(pa.chunked_array([v], pa.string()) for v in written), id_type=id_type)
    return property_contents(
        ids,
        _attributes(document, "node", len(document.nodes), source),
        _attributes(document, "edge", len(document.sources), source),
        next(iter(document.directions), bool(document.directed)),
        options,
    )


def write(graph: Subgraph, sink: pa.NativeFile) -> None:
    nodes, edges = graph.nodes(), edges_of(graph)
    lines = ['<?xml version="1.0" encoding="UTF-8"?>']
    lines += ['<graphml xmlns="http://graphml.graphdrawing.org/xmlns">']
    for domain, table, ids in (("node", nodes, 1), ("edge", edges, 2)):
        names = _text(pa.chunked_array([table.column_names]), "the names").to_pylist()
        lines += [
            f'<key id="{domain[0]}{i}" for="{domain}" attr.name="{names[i]}" '
            f'attr.type="{_type_name(table[i])}"/>'
            for i in range(ids, table.num_columns)
        ]
    opening = f'<graph edgedefault="{"directed" if graph.directed else "undirected"}">'
    if id_type := type_to_declare(graph):
        lines += ['<key id="ids" for="graph" attr.name="id_type" attr.type="string"/>']
        opening += f'<data key="ids">{id_type}</data>'
    sink.write("\n".join([*lines, opening, ""]).encode())
    for domain, table, ends in (("node", nodes, ["id"]), ("edge", edges, ["source", "target"])):
        for batch in markup.batches(table):
            texts = list(map(_text, batch.columns, batch.column_names, strict=False))
            parts = [markup.joined(f' {end}="', texts[i], '"') for i, end in enumerate(ends)]
            data = [
                markup.joined(f'<data key="{domain[0]}{i}">', texts[i], "</data>")
                for i in range(len(ends), len(texts))
            ]
            markup.write_lines(sink, f"<{domain}", *parts, ">", *data, f"</{domain}>")
    sink.write(b"</graph>\n</graphml>\n")


def _type_name(column: pa.ChunkedArray) -> str:
    kind = decoded(column[:0]).type
    if pa.types.is_integer(kind):
        fits = kind != pa.uint64() or (pc.max(decoded(column)).as_py() or 0) < 2**63
        return "long" if fits else "string"
    return "double" if is_number(kind) else "boolean" if kind == pa.bool_() else "string"


def _text(column: pa.ChunkedArray, name: str) -> pa.ChunkedArray:
    text = markup.as_text(decoded(column), name)
    if (row := pc.index(pc.match_substring_regex(text, _FORBIDDEN), True).as_py()) >= 0:
        raise InvalidValueError(
            f"{text[row].as_py()[:60]!r} in {name!r} has a control character that XML cannot hold; "
            "write another format",
            column=name,
        )
    return markup.escaped(text, _SPECIAL)
