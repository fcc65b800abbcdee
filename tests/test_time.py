"""One time and a column of times are read by the same rules."""

from datetime import UTC, date, datetime, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

import macrame as mc
from macrame._time import as_datetime, duration, instant, instants

SEVEN = datetime(2026, 7, 1, 7, tzinfo=UTC)


def both_ways(value, **options):
    """Read `value` alone, in a list, and in a typed column."""
    one = as_datetime(instant(value, "t", **options))
    for column in ([value, None], pa.array([value, None])):
        assert instants(column, "t", **options).to_pylist() == [one, None]
    return one


@pytest.mark.parametrize(
    ("value", "options"),
    [
        ("2026-07-01T09:00+02:00", {"tz": "Asia/Tokyo"}),
        ("2026-07-01 02:00:00-05:00", {}),
        ("2026-07-01T07:00:00Z", {"tz": "Asia/Tokyo"}),
        ("2026-07-01 07:00", {}),
        ("2026-07-01T09:00", {"tz": "Europe/Paris"}),
        ("2026-07-01", {"tz": "-07:00"}),
        (date(2026, 7, 1), {"tz": ZoneInfo("America/Los_Angeles")}),
        (datetime(2026, 7, 1, 12, 30), {"tz": timezone(timedelta(hours=5.5))}),
        (SEVEN.astimezone(ZoneInfo("Asia/Kolkata")), {"tz": "Asia/Tokyo"}),
        (pd.Timestamp("2026-07-01 07:00:00.000000999"), {}),
        (np.datetime64("2026-07-01T07:00:00.000000999"), {}),
        (1782889200, {"time_unit": "s", "tz": "Asia/Tokyo"}),
        (1782889200000.0, {"time_unit": "ms"}),
        (1782889200 * 10**9 + 999, {"time_unit": "ns"}),
    ],
)
def test_spellings_of_one_instant(value, options):
    assert both_ways(value, **options) == SEVEN


def test_time_is_floored():
    assert instant(both_ways(-1, time_unit="ns"), "t") == -1
    assert both_ways(np.datetime64(-1, "ns")).microsecond == 999_999
    assert both_ways(1289241911.72836, time_unit="s").microsecond == 728_360
    assert both_ways(0.0000019, time_unit="s").microsecond == 1
    assert instants(["1969-12-31T23:59:59.9999999Z"], "t")[0].value == -1


@given(
    st.datetimes(datetime(1900, 1, 1), datetime(2200, 1, 1)),
    st.sampled_from(["Europe/Berlin", "Australia/Lord_Howe", "America/Sao_Paulo"]),
)
def test_zones_agree_with_zoneinfo(wall, tz):
    readings = {wall.replace(tzinfo=ZoneInfo(tz), fold=f).astimezone(UTC) for f in (0, 1)}
    if len(readings) == 1:
        assert {both_ways(wall, tz=tz)} == {both_ways(wall.isoformat(), tz=tz)} == readings


@pytest.mark.parametrize(
    "column",
    [
        ["2026-07-01T09:00", "2026-07-01T07:00Z"],
        [datetime(2026, 7, 1, 9), SEVEN],
        pd.Series([SEVEN, datetime(2026, 7, 1, 9)], dtype=object),
        pd.Categorical(["2026-07-01T09:00"] * 2),
        pl.Series(["2026-07-01T09:00"] * 2),
        pl.Series([SEVEN] * 2).dt.convert_time_zone("Asia/Tokyo"),
    ],
)
def test_each_cell_keeps_its_own_zone(column):
    assert instants(column, "t", tz="Europe/Paris").to_pylist() == [SEVEN, SEVEN]


@pytest.mark.parametrize(
    ("good", "bad", "options"),
    [
        ("2026-01-01", "01/02/2026", {}),
        ("2026-01-01", "2026-03-29T02:30", {"tz": "Europe/Paris"}),
        ("2026-01-01", "2026-10-25T02:30", {"tz": "Europe/Paris"}),
        ("2026-01-01", "2050-10-30T02:30", {"tz": "Europe/Paris"}),
        (0, 1782889200000, {"time_unit": "s"}),
        (0, 2**63 - 1, {"time_unit": "s"}),
        (0.0, float("inf"), {"time_unit": "s"}),
    ],
)
def test_a_bad_time_is_named(good, bad, options):
    with pytest.raises(mc.InvalidValueError):
        instant(bad, "t", **options)
    with pytest.raises(mc.InvalidValueError, match="row 3"):
        instants([good] * 3 + [bad, good, bad], "t", **options)


def test_numbers_need_a_unit():
    with pytest.raises(mc.InvalidTypeError, match="time_unit="):
        mc.from_edges([(1, 2, 1782889200)], time=2)
    for value in (1782889200, True, None, pd.NaT, np.datetime64("NaT", "s"), timedelta(1)):
        with pytest.raises(mc.InvalidTypeError):
            instant(value, "t")


def test_only_a_naive_datetime_object_can_be_refused():
    with pytest.raises(mc.InvalidValueError, match="tz="):
        instant(datetime(2026, 7, 1), "t", refuse_naive=True)
    assert instant("2026-07-01T07:00", "t", refuse_naive=True) == instant(SEVEN, "t")


def test_durations():
    spellings = ("90m", "90min", "1.5h", timedelta(minutes=90), np.timedelta64(90, "m"), 5400)
    assert {duration(value, "d", time_unit="s") for value in spellings} == {5400 * 10**6}
    for bad in ("1mo", "1M", "0s", timedelta(-1), np.timedelta64(1, "M"), None):
        with pytest.raises(mc.InvalidValueError):
            duration(bad, "d")


@pytest.mark.parametrize("as_days", [list, pa.array])
def test_a_day_whose_midnight_is_skipped_starts_when_the_clocks_do(as_days):
    days = as_days([date(2018, 11, 4), None, date(2018, 11, 5)])
    edges = {"source": [1, 2, 3], "target": [1, 2, 3], "valid_from": days}
    starts = mc.from_edges(edges, tz="America/Sao_Paulo").edges()["valid_from"].to_pylist()
    assert [t and f"{t:%d %H:%M}" for t in starts] == ["04 03:00", None, "05 02:00"]
