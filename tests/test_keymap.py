"""KeyMap, and single ids on their way to the core."""

import datetime as dt
import pickle
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc
from macrame._keys import key_in

N = 20_000
FORMS = {
    "identity": np.arange(N) + 7,
    "bitmap": np.arange(N) * 9,
    "direct": np.arange(N)[::-1],
    "sorted": np.arange(N) << 32,
    "hash": pa.array([f"{'/' * 40}{i}" for i in range(N)]),
    "composite": pa.table({"a": np.arange(N) // 100, "b": (np.arange(N) % 100).astype(str)}),
}


@pytest.mark.parametrize("form", FORMS)
def test_each_form_survives_saving_and_pickling(form, tmp_path):
    keys, rows = FORMS[form], np.random.default_rng(0).integers(0, N, 5000)
    built = mc.KeyMap(keys)
    built.save(tmp_path / "keys")
    for keymap in (built, mc.KeyMap.load(tmp_path / "keys"), pickle.loads(pickle.dumps(built))):
        assert (keymap.form, len(keymap)) == (form, N)
        assert keymap.lookup(keys.take(rows)).equals(pa.array(rows))
        assert form in repr(keymap) and form in keymap._repr_html_()


@pytest.mark.parametrize("form", ["identity", "bitmap", "direct", "sorted"])
def test_changing_the_callers_array_changes_nothing(form):
    keys = FORMS[form].copy()
    keymap = mc.KeyMap(keys)
    keys[:] = -1
    assert keymap.lookup(FORMS[form]).equals(pa.array(np.arange(N)))


def test_dense_forms_are_small():
    assert mc.KeyMap(FORMS["identity"]).nbytes == 0
    assert mc.KeyMap(FORMS["bitmap"]).nbytes < 3 * N


@pytest.mark.parametrize(
    "keys",
    [
        [5, None, 2**64 - 1, 3],
        np.array([5, np.nan, 8, 3]),
        np.array([5, 9, 8, 3], ">i4"),
        np.array([5, 0, 9, 0, 8, 0, 3])[::2],
        np.ma.masked_array([5, 3, 8, 3], [0, 1, 0, 0]),
        iter([5, 9, 8, 3]),
        pd.Series([5, None, 8, 3], dtype="Int8"),
        pd.Series([5, pd.NA, 2**63, 3], dtype=object),
        pd.Series([5, None, 8, 3], dtype="category"),
        pd.Series([5, 0, 0, 3], dtype="Sparse[int]"),
        pd.Index([5, 9, 8, 3]),
        pl.Series([5, None, 2**63, 3], dtype=pl.Int128),
        pl.Series([5, float("nan"), None, 3], dtype=pl.Float32),
    ],
    ids=lambda keys: f"{type(keys).__name__} {getattr(keys, 'dtype', '')}",
)
def test_integers_from_anywhere(keys):
    assert mc.KeyMap([3, 5]).lookup(keys).to_pylist() == [1, None, None, 0]


@pytest.mark.parametrize(
    "make",
    [
        lambda v: pd.Series(v, dtype=object),
        lambda v: pd.Series(v, dtype="string"),
        lambda v: pd.Series(v, dtype="category"),
        lambda v: pl.Series(v, dtype=pl.Categorical),
        lambda v: pl.Series(v, dtype=pl.Enum(["unused", "b", "a", ""])),
        lambda v: pa.array(v).dictionary_encode(null_encoding="encode"),
    ],
)
def test_strings_from_anywhere(make):
    keymap = mc.KeyMap(make(["b", None, "", None]))
    for times in (1, 3000):
        rows = keymap.lookup(make(["", "a", None, "b"] * times))
        assert rows.to_pylist() == [2, None, None, 0] * times


def test_times_compare_as_instants():
    keymap = mc.KeyMap(pd.to_datetime(["2026-01-01 09:00+02:00", "2026-01-02 02:00+02:00"]))
    assert keymap.lookup([dt.datetime(2026, 1, 1, h) for h in (7, 9)]).to_pylist() == [0, None]
    assert keymap.lookup([dt.date(2026, 1, 2)]).to_pylist() == [1]
    just_after = pd.Timestamp("2026-01-01 07:00:00.000000001")
    assert keymap.lookup([just_after]).to_pylist() == [None]


def test_columns_of_nothing_match_any_kind():
    for nothing in ([None], pd.Series([np.nan]), pl.Series([None])):
        assert mc.KeyMap(["a"]).lookup(nothing).to_pylist() == [None]
        assert mc.KeyMap(nothing).lookup(["a"]).to_pylist() == [None]
    assert len(mc.KeyMap([]).lookup([])) == 0


def test_a_repeated_composite_key_is_a_tuple():
    day = dt.date(2026, 3, 1)
    with pytest.raises(mc.DuplicateKeyError, match=r'\("b", 2026-03-01\)') as error:
        mc.KeyMap({"a": ["a", "b", "b"], "day": [day] * 3})
    assert (error.value.key, error.value.rows) == (("b", day), [1, 2])


@pytest.mark.parametrize(
    "keys",
    [
        [1, "a"],
        ["a", b"a"],
        [dt.date(2026, 1, 1), dt.datetime(2026, 1, 1, 12)],
        [dt.datetime(2026, 1, 1), 5],
        [2**64],
        [-1, 2**63],
        [2**63, 1.5],
        [2**63, 1.5, None],
        [[1]],
        [True],
        {1, 2},
        "abc",
        7,
        None,
        np.zeros((2, 2)),
        pl.Series([2**70], dtype=pl.Int128),
        pl.Series([[1]], dtype=pl.List(pl.Int128)),
    ],
    ids=lambda keys: " ".join(str(keys).split())[:30],
)
def test_what_cannot_be_a_key_is_refused(keys):
    with pytest.raises(mc.InvalidTypeError):
        mc.KeyMap(keys)


def test_both_sides_need_as_many_columns():
    with pytest.raises(mc.InvalidValueError, match="1 columns on one side and 2"):
        mc.KeyMap({"a": [1], "b": [2]}).lookup([1])
    with pytest.raises(mc.InvalidValueError, match="at least one"):
        mc.KeyMap({})


@pytest.mark.parametrize(
    ("value", "sent"),
    [
        (np.uint8(7), 7),
        (7.0, 7),
        (7.5, None),
        (float("inf"), None),
        (2**64, None),
        (pd.NaT, None),
        (pa.scalar("a"), "a"),
        (uuid.UUID(int=1), bytes(15) + b"\1"),
        (dt.date(1970, 1, 3), (2, 86_400 * 10**9)),
        (np.datetime64("1970-01-03"), (2 * 86_400, 10**9)),
        (dt.datetime(1970, 1, 1, 2, tzinfo=dt.timezone(dt.timedelta(hours=2))), (0, 1000)),
        (pd.Timestamp(5, unit="ns", tz="Asia/Tokyo"), (5, 1)),
    ],
)
def test_one_id(value, sent):
    assert key_in(value) == sent


@pytest.mark.parametrize("values", [[b"a\0b", b"a\0c", b"a"], ["a\0b", "a\0c", "a"]])
def test_numpy_text_is_not_cut_off_at_a_nul(values):
    assert mc.KeyMap(np.array(values)).lookup(values).to_pylist() == [0, 1, 2]
    assert mc.KeyMap(values).lookup(np.array(values)[::-2]).to_pylist() == [2, 0]


@pytest.mark.parametrize("unit", ["Y", "M", "W", "D", "2D", "h", "m", "10s", "25ms"])
def test_numpy_times_in_any_unit(unit):
    times = np.array([1, 10, "NaT"], f"M8[{unit}]")
    assert mc.KeyMap(times.astype("M8[ms]")).lookup(times).to_pylist() == [0, 1, None]


def test_numpy_times_never_wrap_or_round():
    keys = mc.KeyMap([dt.date(1970, 1, 2)])
    assert keys.lookup(np.array([1, 2**32 + 1], "M8[D]")).to_pylist() == [0, None]
    for times in np.array([2**62], "M8[D]"), np.array([1], "M8[ps]"):
        with pytest.raises(mc.InvalidTypeError):
            keys.lookup(times)


@pytest.mark.parametrize("first", [None, 1, "text"])
@pytest.mark.parametrize("kind", [list, iter, lambda values: pd.Series(values, dtype=object)])
def test_endless_nesting_is_refused(first, kind):
    forked, mapping, array, deep = [], {}, np.empty(1, object), ()
    forked += [forked, forked]
    mapping["itself"], array[0] = mapping, [array]
    for _ in range(100_000):
        deep = [deep]
    for value in forked, mapping, array, deep:
        with pytest.raises(mc.InvalidTypeError):
            mc.KeyMap(kind([first, value]))
