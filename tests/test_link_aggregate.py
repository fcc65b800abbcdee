import datetime
import math
from decimal import Decimal, localcontext
from fractions import Fraction

import duckdb
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import macrame as mc

PARENTS = 4


def decimals(precision):
    unscaled = st.integers(-99, 99) | st.integers(1 - 10**precision, 10**precision - 1)
    return unscaled.map(lambda n: Decimal(f"{n}e-2"))


def integers(dtype):
    limits = np.iinfo(dtype.to_pandas_dtype())
    return st.integers(limits.min, limits.max) | st.sampled_from([limits.min, limits.max])


QUARTERS = st.integers(-400, 400).map(lambda n: n / 4) | st.sampled_from([math.nan, math.inf])
TEXT = st.text("aé\0", max_size=3) | st.text("ab", max_size=3).map("a long shared prefix".__add__)
INTEGER_TYPES = [pa.type_for_alias(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)]
NUMBERS = {
    **{dtype: integers(dtype) for dtype in INTEGER_TYPES},
    pa.bool_(): st.booleans(),
    pa.float32(): QUARTERS,
    pa.float64(): QUARTERS,
    pa.decimal128(38, 2): decimals(38),
    pa.decimal256(76, 2): decimals(76),
}
ORDERED = NUMBERS | {
    pa.string(): TEXT,
    pa.large_string(): TEXT,
    pa.string_view(): TEXT,
    pa.binary(): TEXT.map(str.encode),
    pa.binary_view(): TEXT.map(str.encode),
    pa.binary(9): st.binary(min_size=1, max_size=1).map(bytes(8).__add__),
    pa.date32(): st.dates(),
    pa.time64("us"): st.times(),
    pa.timestamp("us"): st.datetimes(),
    pa.dictionary(pa.int8(), pa.string()): TEXT,
    pa.null(): st.none(),
}
ANY = ORDERED | {pa.list_(pa.int8()): st.lists(st.integers(0, 9), max_size=2)}


def draw_groups(data, dtype):
    """Return a link, a sliced column in chunks, and the values that count for each parent."""
    pairs = st.tuples(st.integers(0, PARENTS - 1) | st.none(), ANY[dtype] | st.none())
    children = data.draw(st.lists(pairs, max_size=20))
    whole = pa.array([None, *(value for _, value in children)], dtype)
    cut = 1 + len(children) // 2
    groups = [
        [value for row, value in children if row == parent and value is not None and value == value]
        for parent in range(PARENTS)
    ]
    link = mc.Link.build([row for row, _ in children], PARENTS)
    return link, pa.chunked_array([whole[1:cut], whole[cut:]]), groups


@pytest.mark.parametrize("dtype", ANY, ids=str)
@settings(max_examples=settings().max_examples // 3)
@given(data=st.data())
def test_picks_agree_with_python(dtype, data):
    link, column, groups = draw_groups(data, dtype)
    assert link.aggregate(column, "count").to_pylist() == [len(group) for group in groups]
    picks = {"first": lambda group: group[0], "last": lambda group: group[-1]}
    for how, pick in (picks | {"min": min, "max": max} if dtype in ORDERED else picks).items():
        result = link.aggregate(column, how)
        assert result.type == mc.Link.build([], len(column)).take(column).type
        assert result.to_pylist() == [pick(group) if group else None for group in groups]


@pytest.mark.parametrize("dtype", NUMBERS, ids=str)
@settings(max_examples=settings().max_examples // 2)
@given(data=st.data())
def test_sums_are_exact_or_refused(dtype, data):
    link, column, groups = draw_groups(data, dtype)
    with localcontext() as context:
        context.prec = 100
        sums = [sum(group) for group in groups]
    exact = float if pa.types.is_floating(dtype) else Fraction
    for mean, total, group in zip(link.aggregate(column, "mean"), sums, groups, strict=True):
        assert mean.is_valid == bool(group)
        assert not group or math.isclose(mean.as_py(), exact(total) / len(group), rel_tol=1e-15)

    wide = pa.uint64() if pa.types.is_unsigned_integer(dtype) else pa.int64()
    wide = dtype if pa.types.is_decimal(dtype) else pa.float64() if exact is float else wide
    try:
        expected = pa.chunked_array([pa.array(sums, wide)])
    except OverflowError, pa.ArrowInvalid:
        with pytest.raises(mc.NumericOverflowError, match="parent row"):
            link.aggregate(column, "sum")
    else:
        assert link.aggregate(column, "sum").equals(expected)


@pytest.mark.parametrize("clustered", [True, False])
def test_agrees_with_duckdb_across_stripes(clustered):
    random, size = np.random.default_rng(2), 270_000
    rows = random.integers(0, 9_000, size)
    rows = np.sort(rows) if clustered else rows
    numbers = pa.array(random.integers(-(10**12), 10**12, size), mask=random.random(size) < 0.2)
    children = pa.table(
        {
            "parent": rows,
            "money": numbers.cast(pa.decimal128(30, 8)),
            "real": numbers.cast(pa.float64()),
            "text": numbers.cast(pa.string()),
        }
    )
    link = mc.Link.build(rows, parents=9_000)
    for name, how in ("money", "sum"), ("money", "min"), ("real", "mean"), ("text", "max"):
        query = duckdb.from_arrow(children).aggregate(f"parent, {how}({name})").order("parent")
        assert link.aggregate(children[name], how).to_pylist() == [x for _, x in query.fetchall()]


LINK = mc.Link.build([0, 0, None, 2], parents=3)


def test_results_are_of_the_kind_given():
    values = [1.0, math.nan, 4.0, 8.0]
    pd.testing.assert_series_equal(
        LINK.aggregate(pd.Series(values, name="x"), "mean"), pd.Series([1, np.nan, 8], name="x")
    )
    assert LINK.aggregate(pl.Series("x", values), "min").equals(pl.Series("x", [1.0, None, 8.0]))
    assert np.array_equal(LINK.aggregate(np.array(values), "count"), [1, 0, 1])
    assert LINK.aggregate(np.ma.masked_equal(values, 8), "sum").tolist() == [1, 0, 0]
    assert LINK.aggregate(iter([1, 2, 3, 4]), "last").to_pylist() == [2, None, 4]
    assert LINK.aggregate(pd.Series([2**60 + 3, 0, 0, 1]), "max").tolist() == [2**60 + 3, pd.NA, 1]
    assert LINK.aggregate(pd.Series([None, {1}, 2, "a"]), "first").dropna().tolist() == [{1}, "a"]
    for make in pd.DataFrame, pl.DataFrame, pa.table, dict:
        sums = LINK.aggregate(make({"a": [1, 2, 3, 4], "b": [True] * 4}), "sum")
        assert type(sums) is type(make({}))
        assert pa.table(sums).to_pydict() == {"a": [3, 0, 4], "b": [2, 0, 1]}


def test_ordered_categories_keep_their_order():
    sizes, order = ["small", "large", "small", "large"], ["small", "large"]
    for ordered in (
        pd.Series(pd.Categorical(sizes, order, ordered=True)),
        pl.Series(sizes, dtype=pl.Enum(order)),
    ):
        assert LINK.aggregate(ordered, "min")[0] == "small"
    assert LINK.aggregate(pl.Series(sizes, dtype=pl.Categorical), "min")[0] == "large"


def test_durations_and_narrow_types():
    hours = [datetime.timedelta(hours=n) for n in range(5)]
    assert LINK.aggregate([hours[1], hours[3], None, None], "sum") == [hours[4], hours[0], hours[0]]
    assert LINK.aggregate([hours[1], hours[3], None, None], "mean") == [hours[2], None, None]
    longest = pa.array([2**63 - 1] * 4, pa.duration("ns"))
    assert LINK.aggregate(longest, "mean")[0].value == pytest.approx(2**63)
    assert LINK.aggregate(np.array([1, np.nan, 3, 4], np.float16), "sum").tolist() == [1, 0, 4]


@pytest.mark.parametrize(
    ("column", "how", "error", "message"),
    [
        ([1, 2, 3, 4], "median", mc.InvalidValueError, "'count', 'sum'"),
        ([1, 2, 3], "sum", mc.InvalidValueError, "3 rows.* 4 children"),
        (None, "count", mc.InvalidTypeError, "column"),
        ({"name": list("abcd")}, "mean", mc.InvalidTypeError, "column 'name'.*no sum or mean"),
        ([datetime.date.min] * 4, "sum", mc.InvalidTypeError, "no sum"),
        ([[1]] * 4, "min", mc.InvalidTypeError, "no min"),
        ([2**62, 2**62, 0, 0], "sum", mc.NumericOverflowError, "parent row 0"),
    ],
)
def test_refusals(column, how, error, message):
    with pytest.raises(error, match=message):
        LINK.aggregate(column, how)
