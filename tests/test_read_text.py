"""Delimited text as people save it gives the clean file's graph, or a message with the cause."""

import gzip
from datetime import UTC, date, datetime

import pyarrow as pa
import pytest

import macrame as mc

CLEAN = "source,target,weight\nAnn,Bob,1.5\nBob,Zoë,1234.25\nZoë,Ann,3\n"
EDGES = [("Ann", "Bob", 1.5), ("Bob", "Zoë", 1234.25), ("Zoë", "Ann", 3.0)]


@pytest.fixture
def read(tmp_path):
    def read(text, name="edges.csv", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return mc.read_edges(tmp_path / name, **options)

    return read


def rows(g):
    return [tuple(row.values())[:-1] for row in g.edges().to_pylist()]


SPELLINGS = {
    "bom": "\ufeff" + CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no final newline": CLEAN.rstrip(),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "aligned": CLEAN.replace(",", "  \t "),
    "padded": CLEAN.replace(",", " , "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace(".", ",").replace("1234", "1.234"),
    "thousands commas": CLEAN.replace("1234.25", '"1,234.25"'),
    "thousands spaces": CLEAN.replace("1234", "1\u00a0234"),
    "all quoted": '"' + CLEAN.rstrip().replace(",", '","').replace("\n", '"\n"') + '"',
    "other names": CLEAN.replace("source,target,weight", "FROM,To,WEIGHT"),
    "title": "Trips from here to there\n\n" + CLEAN,
    "padded title": "Trips,,\nExported,2024-01-01,\n,,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "comments": '# made by a 5" script\n' + CLEAN.replace("\nBob", "\n# second half\nBob"),
    "header in a comment": "# " + CLEAN.replace(",", " "),
    "empty rows": CLEAN.replace("\nBob", "\n\n  \n,,\nBob") + ",,\n",
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "no-break spaces": CLEAN.replace("Ann,Bob", "Ann\u00a0,\u00a0Bob"),
    "a rule under the header": CLEAN.replace("weight\n", "weight\n---,---,---\n"),
    "psql": CLEAN.replace(",", " | ").replace("weight\n", "weight\n-----+-----+-----\n"),
    "longer names": CLEAN.replace("source,target", "Source Node,ToNodeId"),
    "networkx": "# trips\n" + "".join(f"{a} {b} {{'weight': {w}}}\n" for a, b, w in EDGES),
    "gzip under any name": gzip.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_spellings_of_one_table(read, spelling):
    assert rows(read(SPELLINGS[spelling])) == EDGES


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("1 2\n2 -3\n", [(1, 2), (2, -3)]),
        ("007,7\n7,8\n", [("007", "7"), ("7", "8")]),
        ("src,dst\n+1,0x1F\n-0,1e3\n", [("+1", "0x1F"), ("-0", "1e3")]),
        ("src,dst\nNA,null\n#tag,nan\n", [("NA", "null"), ("#tag", "nan")]),
        ("#a #b\n#b #c\n", [("#a", "#b"), ("#b", "#c")]),
        ('src,dst\n" a ", "b, c"\n', [(" a ", "b, c")]),
        ("src,dst\n'=x,5\" nail\n", [("'=x", '5" nail')]),
        (f"1,{2**64 - 1}\n", [(1, 2**64 - 1)]),
        (f"-1,{2**64 - 1}\n", [("-1", str(2**64 - 1))]),
        ("Room 1,Room 2\nRoom 2,Room 3\n", [("Room 1", "Room 2"), ("Room 2", "Room 3")]),
        ("1 2 0,5\n2 3 1,25\n", [(1, 2, 0.5), (2, 3, 1.25)]),
        ("1;2;0,5\n2;3;1,25\n", [(1, 2, 0.5), (2, 3, 1.25)]),
        ("1 2\t5\n2 3\t6\n", [(1, 2, 5), (2, 3, 6)]),
        ("buyer,seller\n1,2\n", [(1, 2)]),
        ("Ann,Bob,n/a\nBob,Cy,2\n", [("Ann", "Bob", "n/a"), ("Bob", "Cy", "2")]),
        ("My graph of 2024\n1,2\n2,3\n", [(1, 2), (2, 3)]),
        ("source,target\n", []),
        ("from,to,2024\na,b,5\n", [("a", "b", 5)]),
        ("to_id,from_id\n1,2\n", [(2, 1)]),
        ("src,dst\n1,2\n2,3\nNA,7\n#tag,1\n", [("1", "2"), ("2", "3"), ("NA", "7"), ("#tag", "1")]),
        ("src,dst\nBP,Shell\nTotal,BP\n", [("BP", "Shell"), ("Total", "BP")]),
        ("src,dst\nGenre: a,x\nGenre: b,y\n", [("Genre: a", "x"), ("Genre: b", "y")]),
        ("1 2 {}\n2 3 {'weight': 4, 'by': 'a b'}\n", [(1, 2, 1, None), (2, 3, 4, "a b")]),
    ],
)
def test_ids_stay_as_written(read, text, expected):
    assert rows(read(text)) == expected


@pytest.mark.parametrize(
    ("text", "message", "options", "expected"),
    [
        ("who,whom\nann,bob\n", "line 1 .* header or an edge", {"header": True}, [("ann", "bob")]),
        ("a,b\nc,d\n", "header=False", {"header": False}, [("a", "b"), ("c", "d")]),
        ("a,b\nfrom,to\nb,c\n", "skip_lines=1", {"skip_lines": 1}, [("b", "c")]),
        (
            "from,to,9\nto,be,8\n",
            "line 1 .* or an edge",
            {"header": False},
            [("from", "to", 9), ("to", "be", 8)],
        ),
        (
            "w1,w2,n\nto,from,9\n",
            "line 2 .* or an edge",
            {"source": "w1", "target": "w2"},
            [("to", "from", 9)],
        ),
        ("a,b;c\nc;a,b\n", "pass sep=", {"sep": ";"}, [("a,b", "c"), ("c", "a,b")]),
        ("src;dst;weight\n1;2;1,234\n", "line 2.*decimal=", {"decimal": ","}, [(1, 2, 1.234)]),
        ("src;dst;weight\n1;2;1.234\n", "line 2.*decimal=", {"decimal": ","}, [(1, 2, 1234)]),
        ("src,dst\n1,2\n# 2,3\n", "line 3 .* comment", {"comment": "#"}, [(1, 2)]),
        ("src,dst\n# 1,a\n", "line 2 .* comment", {"comment": False}, [("# 1", "a")]),
        ("src,dst\n1.0,2\n2.0,1\n", "id_type=", {"id_type": "integer"}, [(1, 2), (2, 1)]),
        ('src,dst\n"1,000",1000\n', "id_type=", {"id_type": "integer"}, [(1000, 1000)]),
        ("src,dst\n1\u00a0000,1000\n", "id_type=", {"id_type": "integer"}, [(1000, 1000)]),
        ("src,dst\n1E+00,1\n", "id_type=", {"id_type": "integer"}, [(1, 1)]),
        ("1 2\n#3 4\n2 3\n", "line 2 .* comment", {"comment": "#"}, [(1, 2), (2, 3)]),
        ("a -> b\n", "target=2", {"target": 2}, [("a", "b", "->")]),
        ("src,dst\na,b\nSum,c\n", "total", {"id_type": "string"}, [("a", "b"), ("Sum", "c")]),
        ("6 6\n" + "1 6\n" * 6, "count the nodes", {"skip_lines": 1}, [(1, 6)] * 6),
        ("src,dst\n1,2\n\n3,\n", "line 4.*null", {"invalid": "drop"}, [(1, 2)]),
        ("a,b,c\n1,2,3\n", r"\['a', 'b', 'c'\]", {"source": "B", "target": "a"}, [(2, 1, 3)]),
        ("src,dst\né,b".encode("cp1252"), "encoding=", {"encoding": "cp1252"}, [("é", "b")]),
        ("src,dst\né,b".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, [("é", "b")]),
    ],
)
def test_doubt_names_the_option_that_settles_it(read, text, message, options, expected):
    with pytest.raises(mc.MacrameError, match=message):
        read(text)
    assert rows(read(text, **options)) == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "empty"),
        ("just-one-word\n", "sep="),
        ("1 2\n2 3 5\n3 4 5\n", "line 1 .* 2 fields where the table has 3"),
        ('src,dst\na,"b\nc,d\n', "line 2 .* quote"),
        (CLEAN + "\nAnn,Zoë,#DIV/0!\n", "line 6.*#DIV/0!.*not a number"),
        ("src,dst\n1,2\n2,3\nTotal,3\nby,Ann\n", "line 4 .* is a total"),
        (CLEAN + "Total,3 edges,1238.75\n", "line 5 .* is a total"),
        ("src,dst\na,b\nSource: ONS, 2024\n", "line 3 .* is a note"),
        ("1 2\n2 3\n(2 rows)\n", "line 3 .* is a note"),
        ("src,dst\na,b\n\nMade by Ann, May\n", "line 4 .* like a note"),
        ("Exported,2024-01-01\nbuyer,seller\n1,2\n2,3\n", "line 2 .* words"),
        ("src,dst\n1,2\nsrc,dst\n2,3\n", "line 3 .* repeats the header"),
        ("src,dst\na,b\n\ufeffsrc,dst\nb,c\n", "line 3 .* repeats the header"),
        ("1,2;\n2,3;\n", "line 1 .* punctuation"),
        ("0 1 0\n1 0 1\n0 1 0\n", "adjacency matrix"),
        ("src,dst\n1.23457E+11,1.23458E+11\n", "line 2 .* rounded"),
        ("src,dst,valid_from\n1,2,31-Jan-24\n", "line 2.* two digits"),
        ("1 2 {}\n\n2 3 {'weight': f(1)}\n", "line 3 .* dict"),
        ("Source,Target,Type\n1,2,Directed\n2,3,Undirected\n", "mixes"),
        (b"PK\3\4....", "workbook"),
    ],
)
def test_flaws_are_named(read, text, message):
    with pytest.raises(mc.MacrameError, match=f"edges.csv.*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("late", "expected"),
    [
        ("007,1,2.5", ("007", "1", 2.5)),
        (" 7 , 1 ,2.5", (7, 1, 2.5)),
        ('7,1,"1,234.5"', (7, 1, 1234.5)),
        ('"' + "a,b,1\n" * 200_000 + '",1,1', ("a,b,1\n" * 200_000, "1", 1)),
    ],
    ids=["zeros", "padding", "thousands", "lines across blocks"],
)
def test_a_surprise_far_below_the_top(read, late, expected):
    g = read("src,dst,weight\n" + "1,2,0.5\n" * 100_000 + late + "\n")
    assert g.edge_count() == 100_001
    assert tuple(g.edges()[-1:].to_pylist()[0].values())[:3] == expected


def test_bytes_that_are_not_text_far_below_the_top(read):
    with pytest.raises(mc.FormatError, match="encoding="):
        read(b"src,dst\n" + b"a,b\n" * 100_000 + b"\xe9,b\n")


@pytest.mark.parametrize(
    "spelled",
    [
        "2024-01-31T14:05:00",
        "2024/1/31 14:05",
        "31/01/2024 14:05",
        "1/31/2024 2:05 PM",
        "31.01.2024 15:05:00+01:00",
        "31 Jan 2024 14:05 UTC",
        '"January 31, 2024 2:05pm"',
    ],
)
def test_spellings_of_a_time(read, spelled):
    g = read(f"src,dst,Valid From\n1,2,{spelled}\n")
    assert rows(g) == [(1, 2, datetime(2024, 1, 31, 14, 5, tzinfo=UTC), None)]


def test_day_and_month_are_never_guessed(read):
    text = "src,dst,valid_from,valid_to\n1,2,01/02/2024,{}\n"
    with pytest.raises(mc.InvalidValueError, match=r"line 2.*day_first="):
        read(text.format(""))
    assert rows(read(text.format(""), day_first=False))[0][2].month == 1
    assert rows(read(text.format("13/02/2024")))[0][2].month == 2
    with pytest.raises(mc.InvalidValueError, match="line 2"):
        read(text.format("31/02/2024"))


def test_attributes_are_typed_only_when_plain(read):
    g = read(
        "src;dst;n;share;zip;ok;day;either\n"
        "1;2;5;0,5;00501;TRUE;31.01.2024;01/02/2024\n2;3;;2;10001;false;;03/04/2024\n"
    )
    assert rows(g) == [
        (1, 2, 5, 0.5, "00501", True, date(2024, 1, 31), "01/02/2024"),
        (2, 3, None, 2.0, "10001", False, None, "03/04/2024"),
    ]


@pytest.mark.parametrize(
    "values",
    [
        ("00501", "1.5"),
        ("030 123 456", "555 123 456"),
        ("10.100.200.201", "192.168.100.100"),
        ("9007199254740993", "1.5"),
        ("True", "1"),
        ("Nan", "Nan"),
    ],
)
def test_codes_are_not_numbers(read, values):
    g = read("src,dst,code\n1,2,{}\n2,3,{}\n".format(*values))
    assert g.edges()["code"].to_pylist() == list(values)


def test_a_third_column_is_a_weight_only_if_said_so(read):
    assert not read("1 2 5\n").weighted
    assert read("1 2 5\n", weight=2).total_weight() == 5
    assert read("% asym posweighted\n% 1 2 2\n1 2 5\n").total_weight() == 5
    assert read("% asym posweighted\n1 2 5\n", source=1, target=0).total_weight() == 5
    assert rows(read("1 2 60\n", time=2, time_unit="s"))[0][2].minute == 1


def test_what_a_file_declares(read):
    assert not read("# Undirected graph: x.txt\n1\t2\n").directed
    assert not read("Source,Target,Type\n1,2,Undirected\n").directed
    assert read("% sym unweighted\n1 2\n", directed=True).directed
    assert list(read("% bip unweighted\n1 1\n")) == ["left:1", "right:1"]


def test_ids_follow_the_nodes_given(read):
    g = read("1,2\n", nodes=pa.table({"id": ["1", "x"], "age": [30, 40]}))
    assert g.nodes().to_pydict() == {"node": ["1", "2", "x"], "age": [30, None, 40]}


@pytest.mark.parametrize(
    "options",
    [
        {"sep": ", "},
        {"header": 0},
        {"encoding": "rot13"},
        {"encoding": None},
        {"format": "xlsx"},
        {"skip_lines": -1},
        {"comment": True},
        {"source": 1.5},
        {"weight": "cots"},
        {"weight": 0},
    ],
    ids=str,
)
def test_bad_options(read, options):
    with pytest.raises(mc.MacrameError):
        read(CLEAN, **options)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("3,4 5,6\n1,2 3,4\n", "pass sep="),
        ("a 3,4\nb 5,6\n", "pass sep="),
        ("source,target\n" + "a,b\n" * 100 + 'c,"d', "line 102 .* opens a quote"),
    ],
)
def test_neither_a_separator_nor_a_closing_quote_is_guessed(tmp_path, text, cause):
    (tmp_path / "g.csv").write_text(text)
    with pytest.raises(mc.FormatError, match=cause):
        mc.read_edges(tmp_path / "g.csv")
