"""Each format against public files, other libraries, and itself."""

import csv
import gzip
import os
from datetime import UTC, date, datetime, timedelta

import networkx as nx
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import scipy.io

import macrame as mc

TABLES = ["g.csv", "g.TSV", "g.txt", "out.g", "g.csv.gz", "g.csv.zst", "g.parquet", "g.arrow"]
DOCUMENTS = ["g.graphml", "g.gml", "g.graphml.bz2"]
AWKWARD = ["007", "=1+1", "'=x", "-5", "# x", " pad ", 'a"b', "a,b\tc", "x\r\ny", "<é&#38;>", "[]"]


def again(g, path, **options):
    g.write(path, **options)
    return mc.read_edges(path)


def edge_set(g):
    """The edges, apart from their order and, if undirected, from which end comes first."""
    rows = [list(row.values())[:-1] for row in g.edges().to_pylist()]
    return sorted((repr(r[:2] if g.directed else sorted(r[:2])), repr(r[2:])) for r in rows)


@pytest.mark.parametrize(
    ("name", "nodes", "edges", "directed"),
    [
        ("graphs/facebook_combined.txt.gz", 4039, 88_234, True),
        ("graphs/soc-Slashdot0902.txt.gz", 82_168, 948_464, True),
        ("graphs/wiki-Vote.txt", 7115, 103_689, True),
        ("graphs/bremen_dist.gr", 40_461, 86_475, True),
        ("temporal/CollegeMsg.txt", 1899, 59_835, True),
        ("temporal/soc-sign-bitcoinotc.csv.gz", 5881, 35_592, True),
        ("userfiles/got-edges.csv", 107, 352, True),
        ("userfiles/got-network.graphml", 107, 352, False),
        ("userfiles/Export zu Gephi Kanten.csv", 173, 704, True),
        ("userfiles/dining [Edges].csv", 26, 52, True),
        ("userfiles/out.dolphins", 62, 159, False),
        ("userfiles/chesapeake.mtx", 39, 170, False),
        ("userfiles/karate.gml", 34, 78, False),
        ("graphalytics/example/example-directed.e", 10, 17, True),
        ("graphalytics/example/example-directed-input", 10, 17, True),
    ],
)
def test_public_files_need_no_options(data, name, nodes, edges, directed):
    g = mc.read_edges(data / name)
    assert (len(g), g.edge_count(), g.directed) == (nodes, edges, directed)


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", TABLES + DOCUMENTS)
def test_a_graph_reads_back_the_same(tmp_path, name, directed):
    n = len(AWKWARD)
    edges = {
        "source": AWKWARD,
        "target": AWKWARD[1:] + AWKWARD[1:2],
        "edge_type": ["1", None, *["@knows"] * (n - 2)],
        "weight": [1e-300, 1e21, 0.1 + 0.2, *range(-1, n - 4)],
        "valid_from": [datetime(2024, 1, 2, 3, 4, 5, 6, UTC), *[None] * (n - 1)],
        "note": ["", None, *AWKWARD[2:]],
        "code": list(map(str, range(n))),
        "count": [None, 2**62, *range(n - 2)],
        "ratio": [2.0] * n,
    }
    g = mc.from_edges(edges, directed=directed)
    back = again(g, tmp_path / name)
    assert (back.directed, list(back), edge_set(back)) == (directed, list(g), edge_set(g))


@pytest.mark.parametrize("ids", [[1, 2], ["1", "2"], [1, 2**64 - 1]], ids=str)
@pytest.mark.parametrize("name", TABLES + DOCUMENTS)
def test_ids_keep_their_kind(tmp_path, name, ids):
    column = pa.array(ids, pa.uint64() if max(ids) == 2**64 - 1 else None)
    g = mc.from_edges({"source": column[:1], "target": column[1:]})
    assert list(again(g, tmp_path / name)) == ids


@pytest.mark.parametrize(
    ("ids", "id_type"),
    [
        ([date(2024, 1, 2), date(2024, 3, 4)], "time"),
        ([datetime(2024, 1, 2), datetime(2024, 1, 2, 3, 4, 5, 6)], "time"),
        (list(pd.to_datetime([0, 1], utc=True).tz_convert("+05:30")), "time"),
        ([b"1", b"2"], "binary"),
    ],
)
def test_times_and_bytes_come_back_as_ids(tmp_path, ids, id_type):
    g = mc.from_edges(pd.DataFrame([ids]))
    for name in ("g.graphml", "g.gml"):
        assert list(again(g, tmp_path / name)) == ids
    g.write(tmp_path / "g.csv")
    assert list(mc.read_edges(tmp_path / "g.csv", id_type=id_type)) == ids
    assert list(mc.read_edges(tmp_path / "g.csv", nodes=g.nodes())) == ids


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", [*TABLES, *DOCUMENTS, "g.mtx", "g.gr"])
def test_an_empty_graph(tmp_path, name, directed):
    back = again(mc.from_edges([], directed=directed), tmp_path / name)
    assert (len(back), back.directed) == (0, directed)
    assert set(back.edges().column_names) <= {"source", "target", "weight", "row"}


@pytest.mark.parametrize("name", ["g.csv", "g.graphml", "g.gml"])
def test_integer_edge_types_stay_and_durations_keep_their_unit(tmp_path, name):
    g = mc.from_edges({"src": [1], "dst": [2], "edge_type": [5], "wait": [timedelta(seconds=2)]})
    [edge] = again(g, tmp_path / name).edges().to_pylist()
    assert (edge["edge_type"], pd.Timedelta(edge["wait"])) == (5, timedelta(seconds=2))


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.mtx", "g.gr"])
def test_the_nodes_given_add_to_those_of_the_file(tmp_path, name):
    mc.from_edges([(1, 2)], nodes={"node": [3], "age": [30]}).write(tmp_path / name)
    g = mc.read_edges(tmp_path / name, nodes={"id": [4, 1], "city": ["Oslo", "Lima"]})
    ages = {"age": [None, None, 30, None]} if name.endswith("ml") else {}
    expected = {"node": [1, 2, 3, 4], "city": ["Lima", None, None, "Oslo"], **ages}
    assert (g.nodes().to_pydict(), g.edge_count()) == (expected, 1)


def test_no_option_about_ids_is_passed_over(tmp_path):
    (tmp_path / "g.edgelist").write_text("1 2 {}\n")
    for name in ("g.graphml", "g.gml", "g.mtx", "g.parquet"):
        mc.from_edges([(1, 2)]).write(tmp_path / name)
    for path in tmp_path.iterdir():
        assert mc.read_edges(path, "target", "source").neighbors(2) == [1]
        with pytest.raises(mc.MissingColumnError):
            mc.read_edges(path, "nothing")
    for name, options, message in [
        ("g.mtx", {"id_type": "string"}, "id_type is for"),
        ("g.parquet", {"id_type": "string"}, "id_type is for"),
        ("g.gml", {"id_type": "time"}, "ISO 8601"),
        ("g.graphml", {"kinds": ("a", "b")}, "kinds= cannot"),
    ]:
        with pytest.raises(mc.MacrameError, match=message):
            mc.read_edges(tmp_path / name, **options)


@pytest.mark.parametrize("name", DOCUMENTS)
def test_documents_keep_nodes(tmp_path, name):
    nodes = {"node": ["a", "b", "alone"], "label": ["A", None, "<C>"], "age": [1.5, 2.0, None]}
    g = mc.from_edges([("a", "b")], nodes=nodes)
    assert again(g, tmp_path / name).nodes() == g.nodes()


def test_a_spreadsheet_finds_no_formula(tmp_path):
    mc.from_edges({"src": ["=1+1"], "dst": ["@x"], "weight": [-1], "+n": ["\t=2"]}).write(
        tmp_path / "g.csv"
    )
    with open(tmp_path / "g.csv", newline="") as file:
        assert list(csv.reader(file)) == [
            ["source", "target", "weight", "'+n"],
            ["'=1+1", "'@x", "-1.0", "'\t=2"],
        ]
    assert "+n" in mc.read_edges(tmp_path / "g.csv").edges().column_names


@pytest.mark.parametrize("format", ["graphml", "gml"])
def test_networkx_reads_ours_and_we_read_its(tmp_path, format):
    original, path = nx.les_miserables_graph(), tmp_path / f"g.{format}"
    original.add_edge("Zoë & <co>", "Valjean", weight=0.5)
    getattr(nx, f"write_{format}")(original, path)
    g = mc.read_edges(path)
    assert nx.utils.graphs_equal(g.to_networkx(), original)
    g.write(path)
    assert nx.to_dict_of_dicts(nx.Graph(getattr(nx, f"read_{format}")(path))) == original.adj


@pytest.mark.parametrize("symmetry", ["general", "symmetric", "skew-symmetric"])
def test_matrix_market_agrees_with_scipy(tmp_path, symmetry):
    matrix, path = scipy.sparse.random(30, 30, 0.05, random_state=1), tmp_path / "m.mtx"
    matrix = matrix + {"general": 0, "symmetric": 1, "skew-symmetric": -1}[symmetry] * matrix.T
    matrix.eliminate_zeros()
    scipy.io.mmwrite(path, matrix, symmetry=symmetry)
    g = mc.read_edges(path)
    assert (list(g), g.directed) == (list(range(1, 31)), symmetry != "symmetric")
    assert abs(g.to_scipy() - matrix).max() < 1e-15
    g.write(path)
    assert abs(scipy.io.mmread(path, spmatrix=False) - matrix).max() < 1e-15


@pytest.mark.parametrize("directed", [True, False])
@pytest.mark.parametrize("name", ["g.mtx", "g.gr"])
def test_numbered_formats_change_ids_only_on_request(tmp_path, name, directed):
    g = mc.from_edges([("b", "a", 2.5)], weight=2, nodes=["c"], directed=directed)
    with pytest.raises(mc.InvalidValueError, match="renumber=True"):
        g.write(tmp_path / name)
    back = again(g, tmp_path / name, renumber=True)
    assert (list(back), back.directed, back.out_edges(2)[0][:3]) == (
        [1, 2, 3],
        directed,
        (1, None, 2.5),
    )


GRAPHML = '<graphml>{}<graph edgedefault="undirected">{}</graph></graphml>'
MATRIX = "%%MatrixMarket matrix coordinate real general\n"


def test_a_matrix_between_two_kinds_keeps_its_empty_rows(tmp_path):
    (tmp_path / "m.mtx").write_text(MATRIX + "2 1 1\n1 1 5\n")
    assert mc.read_edges(tmp_path / "m.mtx").degrees() == {"column:1": 1, "row:1": 1, "row:2": 0}
    (tmp_path / "m.mtx").write_text(MATRIX.replace("general", "symmetric") + "2 2 1\n2 1 5\n")
    g = mc.read_edges(tmp_path / "m.mtx", kinds=("a", "b"))
    assert g.wcc().groups() == [["a:1", "b:2"], ["a:2", "b:1"]]


def test_graphml_defaults_extensions_and_nesting(tmp_path):
    keys = (
        '<key id="c" for="node" attr.name="color"><default>red</default></key>'
        '<key id="w" for="edge" attr.name="Weight" attr.type="int"/>'
    )
    body = (
        '<node id="a"><graph><node id="b"/></graph><data key="c">blue<y:x xmlns:y="y">!</y:x>'
        '</data></node><edge source="a" target="b"><data key="w"> 4 </data></edge>'
        '<edge source="b" target="b"/>'
    )
    (tmp_path / "g.xml").write_text(GRAPHML.format(keys, body))
    g = mc.read_edges(tmp_path / "g.xml")
    assert g.nodes().to_pydict() == {"node": ["a", "b"], "color": ["blue", "red"]}
    assert g.edges()["weight"].to_pylist() == [4, 1]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.mtx", MATRIX + "3 3 2\n1 2 1\n", "declares 2 edges but holds 1"),
        ("g.mtx", MATRIX + "3 3 1\n\n1 4 1\n", "line 4 has '4' for a node from 1 to 3"),
        ("g.mtx", MATRIX + f"{10**12} {10**12} 0\n", "max_bytes="),
        ("g.mtx", MATRIX.replace("real", "complex") + "1 1 0\n", "pattern, integer or real"),
        ("g.gr", "p sp 2 2\na 1 2 1\nv 1 2 1\n", "line 3 should be an edge"),
        ("g.gr", f"p sp {10**12} 0\n", "max_bytes="),
        ("g.gml", "graph [" + " a [" * 100_000, "not GML"),
        ("g.graphml", '<!DOCTYPE g [<!ENTITY a "aa">]>' + GRAPHML.format("", "&a;"), "entities"),
        ("g.graphml", GRAPHML.format("", '\n<edge source="a"/>'), "line 2.*lacks 'target'"),
        ("g.graphml", GRAPHML.format("", "<hyperedge/>"), "hyperedge"),
        ("g.graphml", GRAPHML.format("", "")[:-3], "well-formed"),
        ("g.mtx", MATRIX.replace("general", "symmetric") + "1 2 0\n", "not square"),
        ("g.sif", "a binds b\nb binds c\n", "does not read .sif"),
        ("g.graph", "MACRAME\0", "Subgraph.load"),
        ("g.parquet", "source,target\n", "damaged"),
        ("g.arrow", "ARROW1\0\0", "damaged"),
    ],
    ids=lambda value: value[:24],
)
def test_flaws_are_named(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(mc.MacrameError, match=message):
        mc.read_edges(tmp_path / name)


def test_expansion_is_bounded(tmp_path, monkeypatch):
    zeros = pa.table({"source": pa.repeat(0, 500_000), "target": pa.repeat(0, 500_000)})
    pq.write_table(zeros, tmp_path / "g.parquet")
    packed = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(tmp_path / "g.arrows", zeros.schema, options=packed) as writer:
        writer.write_table(zeros, 10_000)
    (tmp_path / "g.gz").write_bytes(gzip.compress(b"0 0\n" * 500_000))
    for path in tmp_path.iterdir():
        assert mc.read_edges(path).edge_count() == 500_000
        with pytest.raises(mc.LimitError, match="max_bytes="):
            mc.read_edges(path, max_bytes=1 << 20)
    monkeypatch.setattr("macrame._files.source.MIN_LIMIT", 4 << 20)
    (tmp_path / "g.gz").write_bytes(gzip.compress(b"# .\n1 2\n" + b"\n" * (1 << 20)) * 5)
    with pytest.raises(mc.LimitError, match="4,194,304"):
        mc.read_edges(tmp_path / "g.gz")


@pytest.mark.parametrize("writer", ["file", "stream", "polars"])
def test_one_packed_batch_is_refused_before_it_is_unpacked(tmp_path, monkeypatch, writer):
    names = pa.array(["a" * 2_000_000]).dictionary_encode()
    edges, path = pa.table({"source": [1], "target": [2], "name": names}), tmp_path / "g.arrow"
    if writer == "polars":
        pl.from_arrow(edges).cast({"name": pl.String}).write_ipc(path, compression="zstd")
    else:
        packed = pa.ipc.IpcWriteOptions(compression="lz4")
        with getattr(pa.ipc, f"new_{writer}")(path, edges.schema, options=packed) as sink:
            sink.write_table(edges)
    assert mc.read_edges(path, max_bytes=2_100_000).edge_count() == 1
    monkeypatch.delattr("macrame._files.source.Source.collect")
    with pytest.raises(mc.LimitError, match="max_bytes="):
        mc.read_edges(path, max_bytes=1_900_000)


def test_a_cut_archive_is_refused(tmp_path):
    (tmp_path / "g.gz").write_bytes(gzip.compress(b"1 2\n" * 1000)[:-6])
    with pytest.raises(mc.FormatError, match="damaged"):
        mc.read_edges(tmp_path / "g.gz")


def test_paths_that_are_no_files(tmp_path):
    g = mc.from_edges([(1, 2)])
    os.mkfifo(tmp_path / "pipe.csv")
    for use in (mc.read_edges, g.write):
        with pytest.raises(mc.MissingFileError):
            use(tmp_path / "nowhere" / "g.csv")
        with pytest.raises(mc.FileError, match="not a regular file"):
            use(tmp_path / "pipe.csv")


@pytest.mark.parametrize(
    ("name", "cell", "message"),
    [("g.graphml", "\0", "control character"), ("g.csv", [1], "Parquet"), ("g.xlsx", 1, "format=")],
)
def test_a_failed_write_leaves_the_old_file(tmp_path, name, cell, message):
    (tmp_path / name).write_text("old")
    with pytest.raises(mc.MacrameError, match=message):
        mc.from_edges({"src": [1], "dst": [2], "note": [cell]}).write(tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


@pytest.mark.parametrize("suffix", ["csv", "txt", "parquet", "graphml", "gml"])
def test_attributes_do_not_take_roles_when_read_back(tmp_path, suffix):
    table = {"a": [1], "b": [2], "to": ["x"], "from_id": [3], "weight": [5], "Type": ["Undirected"]}
    mc.from_edges(table, "a", "b", weight=False).write(tmp_path / f"g.{suffix}")
    g = mc.read_edges(tmp_path / f"g.{suffix}")
    assert g.directed
    assert not g.weighted
    assert g.edges().to_pylist() == [
        {"source": 1, "target": 2, "to_": "x", "from_id": 3, "weight_": 5, "Type": "Undirected"}
        | {"row": 0}
    ]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_a_table_drops_isolated_nodes_only_if_told(tmp_path, suffix):
    g, path = mc.from_edges([(1, 2)], nodes=[3]), tmp_path / f"g.{suffix}"
    with pytest.raises(mc.InvalidValueError, match="such as 3; pass drop_isolated=True"):
        g.write(path)
    assert not path.exists()
    g.write(path, drop_isolated=True)
    assert list(mc.read_edges(path)) == [1, 2]


def test_parquet_refuses_a_column_of_mixed_types(tmp_path):
    g = mc.PropertyGraph()
    g.link(1, 2, "A", {"v": 1})
    g.link(1, 2, "A", {"v": "text"})
    with pytest.raises(mc.InvalidTypeError, match="Arrow IPC"):
        g.snapshot().write(tmp_path / "g.parquet")
    assert list(tmp_path.iterdir()) == []
