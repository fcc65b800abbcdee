"""Gathering any type of column, and converting between libraries."""

import datetime as dt
import decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

import macrame as mc
from macrame import _frames
from macrame._take import take

BUILDS_VIEWS = pa.array([""]).cast(pa.string_view()).buffers()[-1] is not None
ROWS = [2, None, 0, 1, 2]
TEXT = ["a", None, "long enough to leave its view"]
MONEY = [decimal.Decimal("1.50"), None, decimal.Decimal("-2.25")]
ARROW = [
    pa.nulls(3),
    pa.array([True, None, False]),
    pa.array(np.array([1, 2, 3], "f2")),
    pa.array([1, None, 3], pa.time32("s")),
    pa.array([1, None, 3], pa.timestamp("ns", "+05:30")),
    pa.array([(1, 2, 3), None, (4, 5, 6)], pa.month_day_nano_interval()),
    pa.array([b"abc", None, b"def"], pa.binary(3)),
    pa.array([bytes(16), None, b"0123456789abcdef"], pa.uuid()),
    pa.array(TEXT, pa.large_string()),
    pa.array(TEXT, pa.string_view()),
    pa.array(TEXT, pa.dictionary(pa.int8(), pa.string(), ordered=True)),
    pa.array(MONEY),
    pa.array(MONEY, pa.decimal256(50, 2)),
    pa.array([[1], None, []]),
    pa.array([TEXT, None, []], pa.large_list(pa.string_view())),
    pa.array([{"a": text} for text in TEXT], pa.struct([("a", pa.string_view())])),
    pa.array([[("k", 1)], None, []], pa.map_(pa.string(), pa.int8())),
    pa.array([[1, 2], None, [3, 4]], pa.list_(pa.int8(), 2)),
    pc.run_end_encode(pa.array([1, 1, None])),
]


@pytest.mark.parametrize("array", ARROW, ids=lambda array: str(array.type))
def test_arrow_types_are_unchanged(array):
    values = array.to_pylist()
    want = [None if row is None else values[row] for row in ROWS]
    for column in (array, pa.chunked_array([array[:1], array[:0], array[1:]])):
        taken = take(column, ROWS)
        taken.validate(full=True)
        assert isinstance(taken, pa.Array) == isinstance(column, pa.Array)
        assert taken.to_pylist() == want
        assert taken.type == array.type or ("view" in str(array.type) and not BUILDS_VIEWS)
    assert take(array[1:], [1, 0]).to_pylist() == values[:0:-1]
    assert take(pa.chunked_array([], array.type), [None]).to_pylist() == [None]
    with pytest.raises(mc.OutOfRangeError):
        take(array, [3])


@pytest.mark.parametrize("size", [3, 100])
def test_chunks_with_dictionaries_of_their_own(size):
    values, dtype = [str(i) for i in range(2 * size)], pa.dictionary(pa.int8(), pa.string())
    column = pa.chunked_array([pa.array(values[:size], dtype), pa.array(values[size:], dtype)])
    assert take(column, np.arange(2 * size)[::-1]).to_pylist() == values[::-1]


PANDAS = [
    pd.Series([0.5, np.nan, 2], dtype="float32"),
    pd.Series([1, None, 2**60 + 3], dtype="UInt64"),
    pd.Series([1, None, 2], dtype="Float64"),
    pd.Series([True, None, False], dtype="boolean"),
    pd.Series([1j, 2, 3]),
    pd.Series(TEXT),
    pd.Series(TEXT, dtype=object),
    pd.Series(TEXT, dtype="string[python]"),
    pd.Series(TEXT, dtype="string[pyarrow]"),
    pd.Series(pd.Categorical(TEXT, ["unused", TEXT[2], "a"], ordered=True)),
    pd.Series([1, "a", 2**80]),
    pd.Series(pd.to_datetime(["2026-01-01", None, "1900-01-01"])).dt.as_unit("s"),
    pd.Series(pd.to_datetime(["2026-01-01", None, "1999-07-01"])).dt.tz_localize("Europe/Berlin"),
    pd.Series(pd.to_timedelta([1, None, 3], unit="ms")),
    pd.Series(pd.period_range("2026-01", periods=3, freq="M")),
    pd.Series([[1], None, []], dtype=pd.ArrowDtype(pa.list_(pa.int8()))),
]


@pytest.mark.parametrize("series", PANDAS, ids=lambda series: str(series.dtype))
def test_pandas_types_are_unchanged(series):
    want = series.reindex([9 if row is None else row for row in ROWS]).reset_index(drop=True)
    taken = take(series.rename("x"), ROWS)
    pd.testing.assert_series_equal(taken, want.rename("x"))
    pd.testing.assert_frame_equal(take(series.to_frame(7), ROWS), want.to_frame(7))
    assert take(series[:0], [None]).isna().all()
    taken.iloc[:1] = taken.array[2:3]  # writable


def test_pandas_integers_and_booleans_become_nullable_only_if_need_be():
    frame = pd.DataFrame({"i": np.array([1, 2], "i2"), "b": [True, False]})
    assert take(frame, [1, 0]).dtypes.tolist() == ["int16", "bool"]
    taken = take(frame, [1, None])
    assert taken.dtypes.tolist() == ["Int16", "boolean"]
    taken.loc[1, "i"] = 5
    assert taken.to_dict("list") == {"i": [2, 5], "b": [False, None]}


POLARS = [
    pl.Series([1, None, 2**100], dtype=pl.Int128),
    pl.Series([True, None, False]),
    pl.Series([None] * 3),
    pl.Series(TEXT),
    pl.Series([b"a", None, bytes(20)]),
    pl.Series(TEXT, dtype=pl.Categorical),
    pl.Series(TEXT, dtype=pl.Enum(["unused", TEXT[2], "a"])),
    pl.Series(MONEY),
    pl.Series([1, None, 3], dtype=pl.Datetime("ms", "Europe/Berlin")),
    pl.Series([dt.date(2026, 1, 1), None, dt.date(1, 1, 1)]),
    pl.Series([dt.timedelta(1), None, dt.timedelta(2)]),
    pl.Series([TEXT, None, []]),
    pl.Series([{"a": text} for text in TEXT]),
    pl.Series([range(1), None, range(3)], dtype=pl.Object),
]


@pytest.mark.parametrize("series", POLARS, ids=lambda series: str(series.dtype)[:20])
def test_polars_types_are_unchanged(series):
    taken, values = take(series.alias("x"), ROWS), series.to_list()
    assert (taken.name, taken.dtype) == ("x", series.dtype)
    assert taken.to_list() == [None if row is None else values[row] for row in ROWS]
    assert take(series[:0], [None]).to_list() == [None]


def test_numpy_arrays_lists_and_batches_come_back_as_such():
    assert take(np.array([5, 6, 7]), ROWS).tolist() == [7, None, 5, 6, 7]
    assert take(np.array(["a", "b", "c"]), ROWS).tolist() == ["c", None, "a", "b", "c"]
    assert np.isnan(take(np.array([0.5, 1, 2]), ROWS)[1])
    assert np.isnat(take(np.arange(3).astype("M8[D]"), ROWS)[1])
    assert take({"a": [5, "b", 7]}, ROWS) == {"a": [7, None, 5, "b", 7]}
    assert take(pa.record_batch({"a": [5, 6]}), [1]) == pa.record_batch({"a": [6]})


def test_results_do_not_follow_the_source():
    values = np.arange(3)
    kept = [
        take(pa.array(values), [0, 1, 2]),
        _frames.owned(_frames.as_column(values)),
        _frames.owned(_frames.as_column(pl.Series(values))),
        _frames.owned(pa.chunked_array([pa.DictionaryArray.from_arrays(values, values)])),
    ]
    nested = _frames.owned_table(pa.table({"s": pa.StructArray.from_arrays([values], ["a"])}))
    values[:] = 0
    assert [column.to_pylist() for column in kept] == [[0, 1, 2]] * 4
    assert nested["s"][2].as_py() == {"a": 2}


@pytest.mark.parametrize("array", ARROW[1:2] + ARROW[8:-1], ids=lambda array: str(array.type))
def test_arrow_reaches_pandas_exactly(array):
    series = _frames.column_like(array, pd.DataFrame())
    assert _frames.as_column(series).to_pylist() == array.to_pylist()
    assert str(series).startswith("0 ")  # printing needs kernels that views lack


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch, dict])
def test_setting_a_column_copies_the_frame(make):
    frame, values = make({"a": [1, 2], "b": [3, 4]}), pa.array([2**60 + 3, None])
    for name in ("a", "c"):
        changed = _frames.with_column(frame, name, values)
        assert type(changed) is type(frame)
        want = {"a": [1, 2], "b": [3, 4]} | {name: values.to_pylist()}
        assert list(_frames.as_table(changed).to_pydict().items()) == list(want.items())
        if make is pd.DataFrame:
            changed.iloc[0, :] = 0
    assert _frames.as_table(frame).to_pydict() == {"a": [1, 2], "b": [3, 4]}


def test_sparse_integers_stay_exact():
    assert take(pd.Series([2**60 + 1, 0], dtype="Sparse[int]"), [0, None])[0] == 2**60 + 1


@pytest.mark.parametrize("array", [pd.Categorical(["b", "a"]), pd.array([1, None])])
def test_pandas_arrays_come_back_as_such(array):
    assert take(array, [1, None, 0]).equals(array.take([1, -1, 0], allow_fill=True))


def test_python_durations_keep_their_nanoseconds():
    assert _frames.as_column([pd.Timedelta(1), None]).cast("int64").to_pylist() == [1, None]


def test_a_taken_frame_is_an_ordinary_one():
    times = pd.date_range("2020", periods=3)
    columns = {"n": [1, 2, 3], "s": list("abc"), "t": times, "d": times - times[0]}
    others = {"z": times.tz_localize("CET"), "o": [{}, 1, "a"], "c": pd.Categorical(list("xyx"))}
    frame = pd.DataFrame(columns | others).rename_axis(columns="field")
    taken, expected = take(frame, [2, 0]), frame.iloc[[2, 0]].reset_index(drop=True)
    pd.testing.assert_frame_equal(taken, expected)
    for result in taken, expected:
        result.iloc[0] = result.iloc[1]
        result.columns.name = "other"
    pd.testing.assert_frame_equal(taken.copy(), expected)
    assert frame.columns.name == "field"


@pytest.mark.parametrize("dtype", [pa.string(), pa.large_binary()])
@pytest.mark.parametrize("count", [3, 3000])
def test_strings_come_from_uneven_chunks(dtype, count):
    whole = pa.array([None if i % 7 == 0 else "x" * (i % 5) for i in range(5000)]).cast(dtype)
    chunks = pa.chunked_array([whole[:0], whole[:1], whole[1:2500], whole[:0], whole[2500:]])
    rows = [None if i % 3 == 1 else i * 37 % 5000 for i in range(count)]
    taken = mc.Link.build(rows, 5000).take(chunks)
    taken.validate(full=True)
    assert taken.to_pylist() == whole.take(rows).to_pylist()
