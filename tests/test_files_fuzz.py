"""Any text gives a graph or a MacrameError, and what was written reads back."""

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc

SAMPLES = {
    "g.csv": 'Title\nsource,target,weight,valid_from,note\n1,2,0.5,31/01/2024,"a, b"\n2,3,4,,7\n',
    "g.tsv": "a\tb\t1,5\nb\tc\t2\n",
    "g.txt": "# Undirected graph\n# from to\n1 2\n2  3\n",
    "out.g": "% bip weighted\n1 2 5 100\n2 3 6 200\n",
    "g.adjlist": "1 2 3\n2\n3 1\n",
    "g.mtx": "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 0.5\n3 3 1\n",
    "g.gr": "c roads\np sp 3 2\na 1 2 5\nc half\na 2 3 7\n",
    "g.gml": 'graph [\n directed 1\n node [ id 1 label "a" at [ x 1.5 ] ]\n'
    ' node [ id 2 label "b" ]\n edge [ source 1 target 2 weight 2 ]\n]\n',
    "g.graphml": '<graphml><key id="w" for="edge" attr.name="weight" attr.type="double">'
    '<default>2</default></key><graph edgedefault="directed"><node id="a"/>'
    '<edge source="a" target="b"><data key="w">1</data></edge></graph></graphml>',
}
PIECES = [*'\n\r\t ,;|"#%[]<>/-.0\0', "", "1", "e9", "99999999999999999999", "é", "\ufeff", "nan"]


@st.composite
def mutated(draw, sample):
    data = sample.encode()
    words = st.sampled_from([*PIECES, *sample.split(), *sample.splitlines(True)]).map(str.encode)
    for _ in range(draw(st.integers(1, 4))):
        at = draw(st.integers(0, len(data)))
        cut = draw(st.sampled_from([0, 0, 1, 2, 5, 30]))
        data = data[:at] + draw(words | st.binary(max_size=2)) + data[at + cut :]
    return data


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("fuzz")


@pytest.mark.parametrize("name", SAMPLES)
@given(data=st.data())
def test_damaged_text(folder, name, data):
    (folder / name).write_bytes(data.draw(mutated(SAMPLES[name])))
    try:
        g = mc.read_edges(folder / name, max_bytes=1 << 20)
    except mc.MacrameError as error:
        assert name in str(error)
        assert not isinstance(error, mc.InternalError)
    else:
        g.edges().validate(full=True)
        assert g.is_closed()


@pytest.mark.parametrize("form", ["file", "stream"])
@given(at=st.integers(0, 10_000), patch=st.binary(min_size=1, max_size=4))
def test_damaged_arrow(folder, form, at, patch):
    edges = pa.table({"source": [1], "target": [2], "by": pa.array(["a"]).dictionary_encode()})
    sink, packed = pa.BufferOutputStream(), pa.ipc.IpcWriteOptions(compression="zstd")
    with getattr(pa.ipc, f"new_{form}")(sink, edges.schema, options=packed) as writer:
        writer.write_table(edges)
    data = bytearray(sink.getvalue())
    at %= len(data)
    data[at : at + len(patch)] = patch
    (folder / "g.arrow").write_bytes(data)
    try:
        assert mc.read_edges(folder / "g.arrow", max_bytes=1 << 20).is_closed()
    except mc.MacrameError as error:
        assert not isinstance(error, mc.InternalError)


XML_TEXT = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), max_size=4)
TEXT = XML_TEXT | st.text("\"',;\t\n\r =#%-01.&<", max_size=4)


@pytest.mark.parametrize("name", ["g.csv", "g.tsv", "g.txt", "g.gml", "g.graphml"])
@given(rows=st.lists(st.tuples(TEXT, TEXT, TEXT), min_size=1, max_size=4))
def test_text_reads_back(folder, name, rows):
    mc.from_edges(rows).write(folder / name)
    back = mc.read_edges(folder / name).edges().to_pylist()
    assert sorted(tuple(row.values())[:3] for row in back) == sorted(rows)


@pytest.mark.parametrize("text", ['a\t"', 'source\ttarget\n"a"x\tb\nc\t\n'])
def test_a_file_with_a_stray_quote_is_named(folder, text):
    (folder / "cut.tsv").write_text(text)
    with pytest.raises(mc.MacrameError, match=r"cut\.tsv"):
        mc.read_edges(folder / "cut.tsv")
