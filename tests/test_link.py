import copy
import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc

FIXTURES = Path(__file__).parent.parent / "link" / "testdata"


@st.composite
def tables(draw):
    """The parent row of each child, and the number of parents."""
    parents = draw(st.integers(0, 70))
    row = st.integers(0, parents - 1) if parents else st.none()
    if parents and draw(st.booleans()):
        return sorted(draw(st.lists(row, max_size=150))), parents
    return draw(st.lists(row | st.none(), max_size=150)), parents


def in_slices(values, dtype, cut):
    """A column of two chunks, neither of which starts at the start of its buffers."""
    whole = pa.array([None] * 8 + list(values) + [None], dtype)
    cut = min(cut, len(values))
    return pa.chunked_array([whole[8 : 8 + cut], whole[8 + cut : -1]])


@given(tables())
def test_lookups_agree_with_a_list(table):
    rows, parents = table
    built = mc.Link.build(rows, parents)
    linked = [row for row in rows if row is not None]
    form = "monotone" if parents and sorted(linked) == rows else "packed"
    assert mc.Link.counts(built.to_bytes()[:32]) == (len(rows), parents, len(linked), form)
    for link in built, mc.Link.from_bytes(built.to_bytes()), pickle.loads(pickle.dumps(built)):
        assert (link.children, link.parents, link.linked) == (len(rows), parents, len(linked))
        assert (link.form, link.nbytes) == (form, len(built.to_bytes()) - 32)
        assert [link.forward(child) for child in range(len(rows) + 1)] == [*rows, None]
        assert link.forward_run(0, len(rows)).to_pylist() == rows
        assert link.forward_each(range(len(rows), -1, -1)).to_pylist() == [None, *rows[::-1]]
        assert link.orphans().to_pylist() == [i for i, row in enumerate(rows) if row is None]
        assert link.fan_out().to_pylist() == [rows.count(parent) for parent in range(parents)]
        for parent in range(parents):
            assert list(link.backward(parent)) == [i for i, r in enumerate(rows) if r == parent]
        assert link.backward(parents) is None
        if rows:
            assert link.part_bounds(0) == ((min(linked), max(linked)) if linked else None)


@given(tables(), st.randoms(use_true_random=False), st.integers(0, 150))
def test_semi_joins_take_masks_and_rows(table, random, cut):
    rows, parents = table
    link = mc.Link.build(rows, parents)

    def picks(size):
        mask = random.choices([True, False, None], k=size)
        picked = [row for row in range(size) if mask[row]]
        numbers = [*picked[::-1], None, *picked]
        ways = in_slices(mask, pa.bool_(), cut), in_slices(numbers, pa.int16(), cut), set(picked)
        return picked, ways

    picked, ways = picks(parents)
    for way in ways:
        assert link.children_of(way).to_pylist() == [i for i, r in enumerate(rows) if r in picked]
    picked, ways = picks(len(rows))
    for way in ways:
        assert link.parents_of(way).to_pylist() == sorted({rows[i] for i in picked} - {None})


def test_payloads_of_the_crate():
    link = mc.Link.build([4, 1, 4, 0, 2], parents=5)
    assert link.to_bytes() == (FIXTURES / "packed-small.link").read_bytes()
    read = mc.Link.from_bytes(memoryview((FIXTURES / "monotone-small.link").read_bytes()))
    assert [read.backward(p) for p in range(4)] == [range(3), range(0), range(3, 5), None]


def test_a_link_keeps_nothing_of_its_arguments():
    rows = np.array([1, 0, 1], np.uint32)
    built = mc.Link.build(rows, parents=2)
    payload = bytearray(built.to_bytes())
    read = mc.Link.from_bytes(payload)
    rows[:], payload[:] = 0, bytes(len(payload))
    assert built.forward_run(0, 3).to_pylist() == read.forward_run(0, 3).to_pylist() == [1, 0, 1]


def test_from_keys():
    link = mc.Link.from_keys([7, None, 8, 7], [None, 7, None])
    assert link.forward_run(0, 4).to_pylist() == [1, None, None, 1]
    facts = link.describe()
    assert facts.pop("memory_bytes") < 100
    assert facts == {
        "form": "packed",
        "children": 4,
        "parents": 3,
        "linked": 2,
        "orphans": 2,
        "null_keys": 1,
        "dangling_keys": 1,
        "childless_parents": 2,
        "nbytes": 17,
        "min_fan_out": 0,
        "mean_fan_out": 2 / 3,
        "max_fan_out": 2,
    }
    assert copy.deepcopy(link).describe()["null_keys"] == 1
    assert mc.Link.from_bytes(link.to_bytes()).describe()["null_keys"] is None

    assert mc.Link.from_keys([2**60], pa.array([2**60 + 1], pa.uint64())).linked == 0
    assert mc.Link.from_keys(["b"], mc.KeyMap(["a", "b"])).forward(0) == 1
    assert mc.Link.from_keys([4], [4, 9, 4], duplicates="last").forward(0) == 2
    pairs = mc.Link.from_keys({"a": [1, 1], "b": ["y", "z"]}, {"a": [1, 1], "b": ["x", "y"]})
    assert pairs.forward_run(0, 2).to_pylist() == [1, None]
    with pytest.raises(mc.DuplicateKeyError) as caught:
        mc.Link.from_keys([4], [4, 9, 4])
    assert (caught.value.key, caught.value.rows) == (4, [0, 2])
    with pytest.raises(mc.InvalidTypeError, match=r"int64.*(utf8|string)|(utf8|string).*int64"):
        mc.Link.from_keys([42], ["42"])


def test_take_gives_the_kind_and_the_type_it_was_given():
    link = mc.Link.build([1, None, 0], parents=2)
    big = 2**60 + 3
    assert link.take(pd.Series([5, big])).tolist() == [big, pd.NA, 5]
    assert link.take(pl.DataFrame({"s": ["a", "b"]}))["s"].to_list() == ["b", None, "a"]
    assert link.take(iter([5, 6])).to_pylist() == [6, None, 5]
    table = pa.table(
        {
            "lists": [[1], [2, 3]],
            "structs": [{"a": 1}, {"a": 2}],
            "decimals": pa.array([1, 2], pa.decimal128(9, 2)),
            "times": pa.array([1, 2], pa.timestamp("ms", "+05:30")),
        }
    )
    assert link.take(table).equals(table.take([1, None, 0]))


@pytest.mark.parametrize("restored", [False, True])
def test_pandas_results_line_up_with_filtered_frames(restored):
    orders = pd.DataFrame({"customer": list("abcab"), "price": [1, 2, 4, 8, 16]}).iloc[[4, 0, 3]]
    customers = pd.DataFrame({"id": list("ba"), "age": [30, 40]}, index=pd.Index([1, 0], name="n"))
    link = mc.Link.from_keys(orders["customer"], customers["id"])
    link = link.then(mc.Link.from_keys(customers["id"].to_numpy(), customers["id"]))
    if restored:
        link = pickle.loads(pickle.dumps(pickle.loads(pickle.dumps(link))))
    assert orders.assign(age=link.take(customers["age"]))["age"].tolist() == [30, 40, 40]
    assert link.take(customers).index.equals(orders.index)
    for how, expected in ("sum", [16, 9]), ("max", [16, 8]):
        assert customers.assign(x=link.aggregate(orders["price"], how))["x"].tolist() == expected
    pd.testing.assert_index_equal(link.aggregate(orders, "first").index, customers.index)


def test_then():
    items = mc.Link.build([2, None, 0, 1], parents=3)
    assert items.then(mc.Link.build([1, None, 0], 2)).take(["x", "y"]) == ["x", None, "y", None]


@pytest.fixture(scope="module", params=["monotone", "packed"])
def large(request):
    rows = np.random.default_rng(1).integers(0, 150_000, 600_000)
    if request.param == "monotone":
        rows.sort()
    return rows, mc.Link.build(rows, parents=150_000)


def test_a_saved_link_is_mapped_and_survives_its_file(large, tmp_path):
    rows, link = large
    link.save(tmp_path / "link")
    loaded = mc.Link.load(tmp_path / "link")
    mc.Link.build([], 1).save(tmp_path / "link")
    assert np.array_equal(loaded.take(np.arange(link.parents)), rows)
    with pytest.raises(mc.FormatError):
        mc.KeyMap.load(tmp_path / "link")


def test_threads_share_one_adjacency(large):
    rows, link = large
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(link.backward, range(8)))
    assert [list(each) for each in found] == [list(np.flatnonzero(rows == p)) for p in range(8)]
    assert np.array_equal(link.children_of(range(8)), np.flatnonzero(rows < 8))


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning", "ignore:.*fork:RuntimeWarning")
def test_a_forked_child_uses_an_inherited_link(large):
    rows, link = large

    def check():
        assert list(link.backward(7)) == list(np.flatnonzero(rows == 7))

    child = multiprocessing.get_context("fork").Process(target=check, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0


def test_monotone_links_take_about_a_bit_a_row():
    link = mc.Link.build(np.arange(400_000) // 4, parents=100_000)
    assert 8 * max(link.nbytes, link.describe()["memory_bytes"]) <= 1.05 * 500_000


def test_few_children_of_very_many_parents_cost_little():
    link = mc.Link.build([2**32 - 2, None, 0], parents=2**32 - 1)
    assert (link.backward(2**32 - 2), link.backward(1), link.nbytes) == ([0], [], 28)
    assert link.forward_each([0, 2**32 - 1, 2**40]).to_pylist() == [2**32 - 2, None, None]
    assert link.forward(2**70) is None


LINK = mc.Link.build([1, None, 0], parents=2)


@pytest.mark.parametrize(
    ("attempt", "error", "message"),
    [
        (lambda: mc.Link(), TypeError, "from_keys"),
        (lambda: mc.Link.build([0, 9], 5), IndexError, "9, at position 1"),
        (lambda: mc.Link.build([0, -1], 5), IndexError, "-1, at position 1"),
        (lambda: mc.Link.build([2**32], 5), IndexError, "4294967296"),
        (lambda: mc.Link.build([0.5], 5), ValueError, "whole numbers"),
        (lambda: mc.Link.build(["a"], 5), TypeError, "integers"),
        (lambda: mc.Link.build([True], 5), TypeError, "integers"),
        (lambda: mc.Link.build([0], 2**32), mc.LimitError, "at most"),
        (lambda: mc.Link.build([0], -1), ValueError, "parents"),
        (lambda: mc.Link.from_keys([1], mc.KeyMap([1]), "first"), ValueError, "KeyMap"),
        (lambda: mc.Link.from_bytes("text"), TypeError, "bytes"),
        (lambda: mc.Link.from_bytes(b""), mc.FormatError, "header"),
        (lambda: mc.Link.from_bytes(LINK.to_bytes()[:-1]), mc.FormatError, "body"),
        (lambda: mc.Link.counts(bytes(32)), mc.FormatError, "layout 0"),
        (lambda: LINK.forward(-1), IndexError, "negative"),
        (lambda: LINK.forward(1.0), TypeError, "integer"),
        (lambda: LINK.forward_run(2, 2), IndexError, "goes past"),
        (lambda: LINK.forward_run(2**63, 2**63), IndexError, "goes past"),
        (lambda: LINK.forward_each([-1]), IndexError, "not a row"),
        (lambda: LINK.part_bounds(1), IndexError, "no part 1"),
        (lambda: LINK.take([1, 2, 3]), ValueError, "3 rows.* 2 parents"),
        (lambda: LINK.take("ab"), TypeError, "column"),
        (lambda: LINK.children_of([True]), ValueError, "mask has 1"),
        (lambda: LINK.children_of([2]), IndexError, "table with 2 rows"),
        (lambda: LINK.parents_of(None), TypeError, "column"),
        (lambda: LINK.then(LINK), ValueError, "do not meet"),
        (lambda: LINK.then([0]), TypeError, "Link"),
    ],
)
def test_refusals(attempt, error, message):
    with pytest.raises(error, match=message) as caught:
        attempt()
    assert isinstance(caught.value, mc.MacrameError)


def test_display():
    assert repr(LINK) == "<Link: 2 of 3 children linked to 2 parents, packed form, 17 B>"
    assert "<td>2</td><td>0</td>" in LINK._repr_html_()


def test_flights(data):
    import pyarrow.csv

    def read(name):
        options = pyarrow.csv.ConvertOptions(null_values=["NA"], strings_can_be_null=True)
        (path,) = (data / "relational").rglob(f"{name}.csv*")
        return pyarrow.csv.read_csv(path, convert_options=options)

    flights, planes = read("flights"), read("planes")
    by_plane = mc.Link.from_keys(flights["tailnum"], planes["tailnum"])
    hour = ["origin", "time_hour"]
    for link, expected in [
        (by_plane, (2_512, 50_094, 284_170)),
        (mc.Link.from_keys(flights["dest"], read("airports")["faa"]), (0, 7_602, 329_174)),
        (
            mc.Link.from_keys(flights.select(hour), read("weather").select(hour)),
            (0, 1_556, 335_220),
        ),
    ]:
        facts = link.describe()
        assert (facts["null_keys"], facts["dangling_keys"], facts["linked"]) == expected
    means = flights.group_by("tailnum").aggregate([("arr_delay", "mean")])
    expected = means["arr_delay_mean"].take(pc.index_in(planes["tailnum"], means["tailnum"]))
    assert by_plane.aggregate(flights["arr_delay"], "mean").equals(expected)


def test_the_greatest_uint32_is_no_row():
    rows = np.array([2**32 - 1], "u4")
    with pytest.raises(mc.OutOfRangeError):
        mc.Link.build(rows, 2)
    with pytest.raises(mc.OutOfRangeError):
        mc.Link.build([0], 2).children_of(rows)


@pytest.mark.parametrize("threads", [1, 5])
def test_many_scattered_parents(threads):
    """The sizes give each column a pass, and several workers a share of the adjacency."""
    random, parents = np.random.default_rng(0), 1_100_000
    rows = random.integers(0, parents, 4_500_000)
    link, values = mc.Link.build(rows, parents), random.random(parents)
    mask = random.random(parents) < 0.06
    mc.set_threads(threads)
    taken = link.take({"a": values, "b": -values})
    assert np.array_equal(taken["a"], values[rows])
    assert np.array_equal(taken["b"], -taken["a"])
    link.backward(0)
    assert np.array_equal(link.children_of(mask), np.flatnonzero(mask[rows]))


@pytest.mark.parametrize("keys_of", [lambda p: p.index, lambda p: mc.KeyMap(p["id"])])
def test_results_land_on_the_rows_of_an_index_or_a_key_map(keys_of):
    parents = pd.DataFrame({"id": [1, 0]}, index=[1, 0])
    for keys in keys_of(parents), pickle.loads(pickle.dumps(keys_of(parents))):
        totals = mc.Link.from_keys([1, 1, 0], keys).aggregate(pd.Series([1, 2, 4]), "sum")
        assert parents.assign(total=totals)["total"].tolist() == [3, 4]
