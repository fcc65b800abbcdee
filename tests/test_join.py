"""mc.join against DuckDB, pandas and published counts."""

import datetime as dt
import decimal
import itertools

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.csv
import pytest

import macrame as mc
from macrame._frames import as_table

KINDS = ["left", "inner", "semi", "anti"]
LIBRARIES = {"pandas": pd.DataFrame, "polars": pl.DataFrame, "pyarrow": pa.table, "dict": dict}
EPOCH = dt.datetime(1970, 1, 1)

# Each family: the value for a number, and types that hold all such values.
FAMILIES = {
    "small": (lambda i: i % 100, [pa.int8(), pa.uint8(), pa.int16(), pa.uint64(), pa.float32()]),
    "dense": (lambda i: i - 50, [pa.int16(), pa.int32(), pa.int64(), pa.float64()]),
    "gaps": (lambda i: 37 * i, [pa.int32(), pa.uint32(), pa.uint64()]),
    "strides": (lambda i: i << 32, [pa.int64(), pa.uint64()]),
    "text": (
        lambda i: "é" * (i % 23) + str(i // 23 or ""),
        [pa.string(), pa.large_string(), pa.string_view()],
    ),
    "binary": (lambda i: bytes(i % 11) + b"%d" % i, [pa.binary(), pa.binary_view()]),
    "dates": (
        lambda i: EPOCH + dt.timedelta(days=i - 9),
        [pa.date32(), pa.date64(), pa.timestamp("s")],
    ),
    "times": (
        lambda i: EPOCH + dt.timedelta(seconds=61 * i - 999),
        [pa.timestamp(unit) for unit in ("s", "ms", "us", "ns")],
    ),
}


def scrambled(random, values, types):
    """The values in any of the types, perhaps as dictionaries, cut into sliced chunks."""
    dtype = types[random.integers(len(types))]
    encode = random.random() < 0.3 and "view" not in str(dtype)
    cuts = [0, *sorted(random.integers(0, len(values) + 1, random.integers(4))), len(values)]
    chunks = []
    for lo, hi in itertools.pairwise(cuts):
        skip = int(random.integers(min(lo, 9) + 1))
        chunk = pa.array(values[lo - skip : hi], dtype)
        chunks.append((chunk.dictionary_encode() if encode else chunk).slice(skip))
    return pa.chunked_array(chunks)


@pytest.mark.parametrize("seed", range(64))
def test_agrees_with_duckdb(seed):
    random = np.random.default_rng(seed)
    families = [FAMILIES[name] for name in np.roll(list(FAMILIES), seed)[: 1 + (seed % 5 == 0)]]
    among = 30 if len(families) > 1 else int(random.choice([3, 300, 3000]))
    how, duplicates = KINDS[seed // 8 % 4], random.choice(["first", "last"])
    plain, given = {}, {}
    for side, size in (("child", random.integers(2500)), ("parent", random.integers(among * 2))):
        plain[side], given[side] = {side: np.arange(size)}, {side: np.arange(size)}
        for k, (value, types) in enumerate(families):
            numbers, nulls = random.integers(0, among, size), random.choice([0, 0, 0.2])
            if side == "parent" and random.random() < 0.5:
                numbers = np.arange(size)
            elif random.random() < 0.3:
                numbers.sort()
            values = [None if random.random() < nulls else value(int(i)) for i in numbers]
            plain[side][f"k{k}"] = pa.array(values, pa.array([value(1)]).type)
            given[side][f"k{k}"] = scrambled(random, values, types)
    on = [f"k{k}" for k in range(len(families))]

    mc.set_threads(1 + seed % 3)
    ours = mc.join(*map(pa.table, given.values()), on=on, how=how, duplicates=duplicates)

    database = duckdb.connect()
    database.register("c", pa.table(plain["child"]))
    database.register("p", pa.table(plain["parent"]))
    keys, pick = ", ".join(on), "min" if duplicates == "first" else "max"
    picked = f"(SELECT {keys}, {pick}(parent) AS parent FROM p GROUP BY ALL)"
    query = f"SELECT * EXCLUDE ({keys}) FROM c {how} JOIN {picked} USING ({keys}) ORDER BY child"
    theirs = pa.table(database.sql(query))
    assert ours.drop_columns(on).to_pydict() == theirs.to_pydict()
    assert ours["k0"].to_pylist() == [
        given["child"]["k0"][row].as_py() for row in ours["child"].to_pylist()
    ]


@pytest.mark.parametrize("how", KINDS)
@pytest.mark.parametrize("right", LIBRARIES)
@pytest.mark.parametrize("left", LIBRARIES)
def test_any_two_libraries(left, right, how):
    child = LIBRARIES[left]({"k": ["a", "b" * 20, None, "z"], "v": [1, 2, 3, 4]})
    parent = {"k": ["b" * 20, "a"], "v": [2**60 + 3, 5], "s": ["x" * 30, None], "l": [["y"], []]}
    joined = mc.join(child, LIBRARIES[right](parent), on="k", how=how)

    assert type(joined) is type(child)
    rows = [
        {"k": "a", "v": 1, "v_right": 5, "s": None, "l": []},
        {"k": "b" * 20, "v": 2, "v_right": 2**60 + 3, "s": "x" * 30, "l": ["y"]},
        {"k": None, "v": 3, "v_right": None, "s": None, "l": None},
        {"k": "z", "v": 4, "v_right": None, "s": None, "l": None},
    ]
    rows = {"left": rows, "anti": rows[2:]}.get(how, rows[:2])
    if how in ("semi", "anti"):
        rows = [{"k": row["k"], "v": row["v"]} for row in rows]
    assert as_table(joined).to_pylist() == rows


@pytest.mark.parametrize("how", KINDS)
@pytest.mark.parametrize("library", ["pandas", "polars", "pyarrow"])
def test_empty_sides(library, how):
    full = LIBRARIES[library]({"k": [1, 2], "s": ["a", "b"], "n": [3, 4]})
    assert len(mc.join(full[:0], full, on="k", how=how)) == 0
    joined = as_table(mc.join(full, full[:0], on="k", how=how))
    assert joined.num_rows == (2 if how in ("left", "anti") else 0)
    assert all(column.null_count == joined.num_rows for column in joined.columns[3:])


def test_many_blocks_agree_with_pandas():
    random = np.random.default_rng(0)
    parent = pd.DataFrame({"k": random.choice(2**62, 40_000), "x": random.random(40_000)})
    child = pd.DataFrame({"k": random.choice(parent["k"], 150_000), "row": np.arange(150_000)})
    parent = parent.assign(s=parent["k"].astype(str))[::2]
    pd.testing.assert_frame_equal(mc.join(child, parent), child.merge(parent, how="left"))
    inner = mc.join(child, parent, how="inner")
    assert inner.index.tolist() == inner["row"].tolist()
    merged = child.merge(parent).sort_values("row", ignore_index=True)
    pd.testing.assert_frame_equal(inner.reset_index(drop=True), merged)


def test_null_parents_are_not_duplicates():
    joined = mc.join({"k": [7, None]}, {"k": [7, None, None], "v": [1, 2, 3]})
    assert joined["v"] == [1, None]


def test_signed_and_unsigned_keys_compare_exactly():
    parent = pa.table({"k": pa.array([2**60 + 1], pa.uint64())})
    assert mc.join(pa.table({"k": [2**60]}), parent, how="inner").num_rows == 0


def test_unmatched_rows_leave_integers_exact():
    joined = mc.join(pd.DataFrame({"k": [1, 2]}), pd.DataFrame({"k": [1], "v": [2**60 + 3]}))
    assert joined["v"].dtype == "Int64"
    assert joined["v"].tolist() == [2**60 + 3, pd.NA]


def test_integers_never_equal_strings():
    with pytest.raises(mc.InvalidTypeError, match=r"int64.*string"):
        mc.join({"k": [42]}, {"k": ["42"]})


def test_a_repeated_parent_key_is_named():
    with pytest.raises(mc.DuplicateKeyError, match="key 4 repeats, in rows 0 and 2") as error:
        mc.join({"k": [4]}, {"k": [4, 9, 4]})
    assert (error.value.key, error.value.rows) == (4, [0, 2])


def test_nested_and_exotic_payloads_keep_their_types():
    parent = pa.table(
        {
            "k": [1],
            "list": [[1, 2]],
            "struct": [{"a": "x"}],
            "decimal": [decimal.Decimal("1.50")],
            "time": pa.array([0], pa.timestamp("ms", "+05:30")),
        }
    )
    joined = mc.join(pa.table({"k": [2, 1]}), parent)
    assert joined.schema == parent.schema
    assert joined.slice(1) == parent
    assert [column.null_count for column in joined.columns] == [0, 1, 1, 1, 1]


@pytest.mark.parametrize(
    "index",
    [
        [9, 4, 4],
        ["c", "a", "b"],
        pd.RangeIndex(8, 2, -2),
        pd.MultiIndex.from_arrays([[1, 1, 2]] * 2),
    ],
)
def test_the_pandas_index_is_kept(index):
    child = pd.DataFrame({"k": [3, 5, 1]}, index=index)
    parent = pd.DataFrame({"k": [1, 3], "v": [0.1, 0.3]}, index=[4, 9])
    pd.testing.assert_frame_equal(mc.join(child, parent), child.assign(v=[0.3, np.nan, 0.1]))
    inner = mc.join(child, parent, how="inner")
    pd.testing.assert_frame_equal(inner, child.iloc[[0, 2]].assign(v=[0.3, 0.1]))


def test_columns_that_arrow_cannot_hold_ride_along():
    odd = pd.Series([object(), 2**80], dtype=object)
    joined = mc.join(pd.DataFrame({"k": [2, 1], 0: odd}), pd.DataFrame({"k": [1, 2], 1: odd}))
    assert joined[0].tolist() == odd.tolist() == joined[1].tolist()[::-1]


@pytest.mark.parametrize("how", KINDS)
def test_writing_to_the_result_changes_nothing_else(how):
    child = pd.DataFrame({"k": [1, 2, 3], "x": [0.5, 1.5, 2.5]})
    parent = pd.DataFrame({"k": [1, 2], "a": [10, 20], "b": [30, 40]})
    before = child.copy(), parent.copy()
    joined = mc.join(child, parent, on="k", how=how)
    joined.iloc[-1, :] = 7
    assert joined.iloc[-1].tolist() == [7] * joined.shape[1]
    assert child.equals(before[0]) and parent.equals(before[1])


def test_naming_the_keys():
    child, parent = pd.DataFrame({"a": [2], "v": [0]}), pd.DataFrame({"b": [1, 2], "v": [5, 6]})
    named = mc.join(child, parent, left_on="a", right_on="b", suffix="_p")
    assert named.to_dict("list") == {"a": [2], "v": [0], "b": [2], "v_p": [6]}
    by_index = mc.join(child, parent.set_index("b"), left_on="a", right_on="b")
    assert by_index.to_dict("list") == {"a": [2], "v": [0], "v_right": [6]}


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"on": "key"}, mc.MissingColumnError, r"\['k', 'v', 'f'\]"),
        ({"on": []}, mc.InvalidValueError, "at least one"),
        ({"left_on": "k"}, mc.InvalidValueError, "both"),
        ({"left_on": ["k", "v"], "right_on": "k"}, mc.InvalidValueError, "as many"),
        ({"on": "k", "how": "outer"}, mc.InvalidValueError, "'anti'"),
        ({"on": "k", "suffix": ""}, mc.InvalidValueError, "two columns 'v'"),
        ({"on": "k", "suffix": None}, mc.InvalidTypeError, "suffix"),
        ({"on": "k", "duplicates": True}, mc.InvalidValueError, "'first'"),
        ({"on": "v"}, mc.InvalidTypeError, "column 'v' is bool"),
        ({"on": "f"}, mc.InvalidValueError, "'f'.*row 1 holds the float 2.5"),
        ({"on": np.arange(2)}, mc.MissingColumnError, "not in the table"),
    ],
)
def test_mistakes_are_named(options, error, message):
    frame = pd.DataFrame({"k": [1, 2], "v": [True, False], "f": [1, 2.5]})
    with pytest.raises(error, match=message):
        mc.join(frame, frame, **options)


def counts(child, parent, left_on, right_on):
    """Rows with a null key, orphans and linked rows."""
    keys = {"left_on": left_on, "right_on": right_on}
    unmatched = mc.join(child, parent, how="anti", **keys).select(left_on)
    orphans = unmatched.drop_null().num_rows
    return (
        unmatched.num_rows - orphans,
        orphans,
        mc.join(child, parent, how="inner", **keys).num_rows,
    )


def test_nycflights13(data):
    def read(name):
        nulls = pyarrow.csv.ConvertOptions(null_values=["NA"], strings_can_be_null=True)
        return pyarrow.csv.read_csv(data / "relational/nycflights13" / name, convert_options=nulls)

    flights, hour = read("flights.csv.gz"), ["origin", "time_hour"]
    assert counts(flights, read("planes.csv"), ["tailnum"], "tailnum") == (2512, 50_094, 284_170)
    assert counts(flights, read("airports.csv"), ["dest"], "faa") == (0, 7602, 329_174)
    assert counts(flights, read("weather.csv"), hour, hour) == (0, 1556, 335_220)


def test_openflights(data):
    def read(name):  # pandas reads integers with nulls as floats
        path = data / "relational/openflights" / name
        return as_table(pd.read_csv(path, header=None, na_values="\\N", keep_default_na=False))

    routes, airports = read("routes.dat"), read("airports.dat")
    assert counts(routes, airports, ["3"], "0") == (220, 263, 67_180)
    assert counts(routes, airports, ["2"], "4") == (0, 406, 67_257)
    with pytest.raises(mc.DuplicateKeyError):
        mc.join(routes, read("airlines.dat"), left_on="0", right_on="3")


def test_a_number_is_no_position_among_numbered_columns():
    left, right = pd.DataFrame({0: [1, 2], 1: [7, 8]}), pd.DataFrame({5: [7, 8], 6: [8, 7]})
    with pytest.raises(mc.MissingColumnError, match="the right key 1"):
        mc.join(left, right, on=1)
    assert mc.join(left, right, left_on=-1, right_on=5)[6].tolist() == [8, 7]


@pytest.mark.parametrize("library", [pl.DataFrame, pa.table])
def test_labels_that_become_one_name_get_the_suffix(library):
    joined = mc.join(library({"k": [1], "0": [2]}), pd.DataFrame({"k": [1], 0: [3]}), on="k")
    assert as_table(joined).to_pydict() == {"k": [1], "0": [2], "0_right": [3]}


def test_columns_of_several_levels_keep_them():
    frame = pd.DataFrame({("k", ""): [1, 3], ("v", "sum"): [2, 4]})
    expected = frame.merge(frame, on=[("k", "")], suffixes=("", "_right"))
    pd.testing.assert_frame_equal(mc.join(frame, frame, on=[("k", "")]), expected)


def test_tables_from_pandas_go_back_to_it():
    left = pd.DataFrame({"k": [1, 2, 3], "x": pd.array([2**60 + 1, None, 3])}, index=[9, 4, 7])
    right = pd.DataFrame({"k": [2, 1, 0]}, index=[1, 8, 4])
    joined = mc.join(pa.Table.from_pandas(left), pa.Table.from_pandas(right), how="semi")
    pd.testing.assert_frame_equal(joined.to_pandas(), left.iloc[:2])


def test_categories_are_read_as_strictly_as_values():
    mixed = pd.Series([dt.date(2020, 1, 1), dt.datetime(2020, 1, 1, 5)], dtype="category")
    with pytest.raises(mc.InvalidTypeError, match="mixes date and datetime"):
        mc.join({"k": mixed}, {"k": [dt.date(2020, 1, 1)]})
    unknown = pd.DataFrame({"k": pd.Series([np.nan], dtype="category")})
    assert len(mc.join(unknown, {"k": ["a"]}, how="anti")) == 1
