"""What crosses between Python and Go, whatever the operation."""

import gc
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import macrame as mc
from macrame._frames import as_column
from macrame._native import LIBRARY, call


def addresses_in_go(column):
    return call("runtime.addresses", as_column(column))


def test_go_reads_columns_where_they_are():
    values = np.arange(100_000)
    assert addresses_in_go(values) == [values.ctypes.data]
    assert addresses_in_go(pd.Series(values, copy=False)) == [values.ctypes.data]
    series = pl.Series(["a string too long for its view", None])
    assert addresses_in_go(series) == [pa.chunked_array(series).chunk(0).buffers()[1].address]
    chunks = pa.chunked_array([[1, 2], [3, None, 5]]).slice(1)
    assert addresses_in_go(chunks) == [chunk.buffers()[1].address for chunk in chunks.chunks]


@pytest.mark.parametrize("size", [10, 10_000_000])
def test_python_reads_results_where_go_made_them(size):
    zeros, address = call("runtime.zeros", size)
    assert zeros.buffers()[1].address == address
    assert zeros.to_numpy().ctypes.data == address


def test_a_result_holds_its_memory_exactly_as_long_as_it_lives():
    gc.collect()
    before = mc.memory_in_use()
    tail = call("runtime.zeros", 8 << 20)[0].slice(1 << 20)
    assert mc.memory_in_use() >= before + (8 << 20)
    del tail
    assert mc.memory_in_use() <= before


def test_arguments_are_given_back():
    gc.collect()
    before = pa.total_allocated_bytes()
    column = pa.chunked_array([pa.array(["a", "b"] * 1000).dictionary_encode()] * 3)
    call("runtime.addresses", column)
    with pytest.raises(mc.InvalidTypeError):
        call("runtime.addresses", [column, column.chunk(0), object()])
    del column
    assert pa.total_allocated_bytes() <= before


@pytest.mark.parametrize(
    ("arguments", "error"),
    [
        ((), mc.InvalidTypeError),
        (("ten",), mc.InvalidTypeError),
        ((object(),), mc.InvalidTypeError),
        ((pa.array([[1]]),), mc.InvalidTypeError),
        ((2**63,), mc.NumericOverflowError),
        ((10**30,), mc.NumericOverflowError),
        (("\ud800",), mc.InvalidValueError),
        ((2**55,), mc.OutOfMemoryError),
    ],
)
def test_bad_arguments_are_typed_errors(arguments, error):
    with pytest.raises(error):
        call("runtime.zeros", *arguments)


def test_a_list_that_holds_itself_is_refused():
    endless = []
    endless.append(endless)
    with pytest.raises(mc.LimitError):
        call("runtime.zeros", endless)


def test_a_go_panic_is_an_error():
    with pytest.raises(mc.InternalError, match="index out of range"):
        call("runtime.addresses", pa.nulls(3))  # which has no buffer of values


def test_errors_keep_their_facts_through_a_pickle(tmp_path):
    with pytest.raises(FileNotFoundError) as caught:
        call("stored.load", "link", bytes(tmp_path / "absent"))
    copy = pickle.loads(pickle.dumps(caught.value))
    assert (type(copy), str(copy)) == (mc.MissingFileError, str(caught.value))
    assert copy.path == str(tmp_path / "absent")


@pytest.mark.skipif(sys.platform != "linux", reason="reads ELF symbols")
def test_only_the_c_abi_is_exported():
    symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", LIBRARY], text=True)
    assert sorted(symbols.split()) == [
        f"macrame_{name}" for name in ("call", "cancel", "find", "finish", "wait")
    ]


def test_importing_loads_nothing_heavy():
    script = """
import sys, pyarrow
before = set(sys.modules)
import macrame
print(*set(sys.modules) - before)
"""
    added = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    heavy = {"pandas", "polars", "networkx", "matplotlib", "scipy", "tqdm", "pyarrow.compute"}
    assert heavy.isdisjoint(added)
