"""The file under crashes, full disks, damage, and other threads and processes."""

import contextlib
import os
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import textwrap
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import macrame as mc

KILLS = int(os.environ.get("MACRAME_KILLS", 5))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs the write-ahead log")


@pytest.fixture
def path(tmp_path):
    return tmp_path / "facts ?#%41.db"


def python(code, *arguments):
    """Start a process that has `db` open on the first argument."""
    prelude = "import os, sys, macrame as mc\ndb = mc.Database.open(sys.argv[1], timeout=0.2)\n"
    command = [sys.executable, "-u", "-c", prelude + textwrap.dedent(code), *map(str, arguments)]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def output(process):
    printed = process.communicate(timeout=60)[0]
    assert process.returncode == 0
    return printed.split()


def star(source, size):
    return {"source": [source] * size, "target": list(range(size)), "time": ["2020-01-01"] * size}


def stars(db):
    """Return the number of edges from each source."""
    counted = db.edges(during=(None, None))["source"].value_counts().to_pylist()
    return {row["values"]: row["counts"] for row in counted}


# Forks a writer for each line of input, which is far quicker than starting Python.
WRITERS = """
    import itertools, pyarrow as pa
    SIZES = (1, 1, 40, 1, 3000, 1, 7, 1)
    def star(source, first, end):
        times = pa.repeat(pa.scalar(0, pa.timestamp("us", "UTC")), end - first)
        return {"source": [source] * len(times), "target": range(first, end), "time": times}
    def write(path, first):
        db = mc.Database.open(path)
        os.write(1, b"%d\\n" % os.getpid())
        for source in itertools.count(first):
            size = SIZES[source % 8]
            if size == 1:
                db.assert_edge(source, 0)
            elif size == 7:
                with db.transaction():
                    db.write_edges(star(source, 0, 3))
                    db.write_edges(star(source, 3, 7))
            else:
                db.write_edges(star(source, 0, size))
            os.write(1, b"%d\\n" % source)
            if source % 19 == 18:
                db.close()
                db = mc.Database.open(path)
    db.write_edges(star(0, 0, 2))  # imports what the writers need
    for line in sys.stdin:
        first, path = line.strip().split(" ", 1)
        if os.fork() == 0:
            write(path, int(first))
        print("ended", os.waitstatus_to_exitcode(os.wait()[1]))
"""


def test_a_killed_writer_loses_nothing_and_leaves_nothing_half_done(tmp_path):
    chance, sizes, stored = random.Random(0), (1, 1, 40, 1, 3000, 1, 7, 1), 0
    with python(WRITERS, tmp_path / "warm.db") as writers:
        for kill in range(KILLS):
            path, stored = tmp_path / f"{kill // 10}.db", stored if kill % 10 else 0
            print(stored, path, file=writers.stdin, flush=True)
            writer = int(writers.stdout.readline())
            time.sleep(chance.random() * 0.08)
            os.kill(writer, signal.SIGKILL)
            acknowledged = stored
            while (line := writers.stdout.readline()) == f"{acknowledged}\n":
                acknowledged += 1
            assert line == "ended -9\n"
            with mc.Database.open(path) as db:
                found = stars(db)
                stored = len(found)
                assert stored in (acknowledged, acknowledged + 1)
                assert found == {source: sizes[source % 8] for source in range(stored)}
                assert db.check() == []
    assert stored > 0


def test_a_full_disk_is_an_error_and_loses_nothing(path):
    code = """
        import random, resource
        def star(source, size):
            weights = [random.random() for _ in range(size)]
            ends = {"source": [source] * size, "target": range(size)}
            return ends | {"weight": weights, "time": [0] * size}
        db.write_edges(star(0, 100_000), time_unit="s")
        graph = db.snapshot()
        db.close()
        db = mc.Database.open(db.path)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, -1))  # room for one chunk
        for write in (
            lambda: db.write_edges(star(1, 300_000), time_unit="s"),
            lambda: graph.write_back_annotations(db, "note", {n: f"{n:20}" for n in graph}),
        ):
            try:
                write()
            except mc.MacrameError as error:
                print(type(error).__name__, getattr(error, "written", 0))
        resource.setrlimit(resource.RLIMIT_FSIZE, (-1, -1))
        db.assert_edge(2, 0)
    """
    full, _, interrupted, written = output(python(code, path))
    with mc.Database.open(path) as db:
        assert (full, stars(db), db.check()) == ("FileError", {0: 100_000, 2: 1}, [])
        assert len(db.annotations("note")) == int(written)
        assert interrupted == ("BulkInterruptedError" if int(written) else "FileError")
        assert int(written) or sys.platform != "linux"


def through_sqlite(path):
    with contextlib.closing(sqlite3.connect(path)) as connection:
        connection.execute("SELECT count(*) FROM log").fetchall()


def through_open(path):
    for file in path.parent.iterdir():
        file.read_bytes()


@on_linux
@pytest.mark.parametrize("touch", [through_sqlite, through_open])
def test_touching_the_file_another_way_loses_nothing(path, touch):
    with mc.Database.open(path) as db:
        db.assert_edge(0, 0)
        touch(path)
        output(python("db.assert_edge(1, 0)", path))
        db.assert_edge(2, 0)
        with db.transaction():
            db.assert_edge(3, 0)
            touch(path)
            rival = "try: db.assert_edge(9, 0)\nexcept mc.BusyError: print(len(db.edges()))"
            assert output(python(rival, path)) == ["3"]
        assert output(python("print(len(db.edges()))", path)) == ["4"]
    with mc.Database.open(path) as db:
        assert (list(stars(db)), db.check()) == ([0, 1, 2, 3], [])


def test_threads_handles_and_processes_write_together(path):
    code = "print(); input()\nfor n in range(100): mc.Database.open(db.path).assert_edge(9, n)"
    with python(code, path) as other, mc.Database.open(path) as one, mc.Database.open(path) as two:
        other.stdout.readline()
        print(file=other.stdin, flush=True)

        def work(source):
            db = (one, two)[source % 2]
            for n in range(0, 100, 2):
                with db.transaction():
                    db.assert_edge(source, n)
                    db.assert_edge(source, n + 1)
                assert all(size % 2 == 0 for node, size in stars(db).items() if node != 9)

        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
        output(other)
        assert (stars(one), two.check()) == (dict.fromkeys([0, 1, 2, 3, 9], 100), [])


def test_a_waiting_writer_times_out_or_is_interrupted(path):
    with mc.Database.open(path) as db, db.transaction():
        with pytest.raises(mc.BusyError), mc.Database.open(path, timeout=0.01) as hasty:
            hasty.assert_edge(1, 2)
        with mc.Database.open(path) as patient, pytest.raises(KeyboardInterrupt):
            threading.Timer(0.05, os.kill, (os.getpid(), signal.SIGINT)).start()
            patient.assert_edge(1, 2)


def test_a_forked_child_opens_the_file_afresh(path):
    code = """
        db.assert_edge(0, 0)
        if os.fork() == 0:
            try:
                db.assert_edge(9, 0)
            except mc.ClosedError:
                db.close()
                mc.Database.open(db.path).assert_edge(1, 0)
            sys.exit()
        os.wait()
        db.assert_edge(2, 0)
    """
    output(python(code, path))
    assert os.listdir(path.parent) == [path.name]
    with mc.Database.open(path) as db:
        assert (list(stars(db)), db.check()) == ([0, 1, 2], [])


def test_a_deleted_file_takes_no_writes_and_its_successor_is_sound(path):
    with mc.Database.open(path) as old:
        old.write_edges(star(0, 5000))
        path.unlink()
        new = mc.Database.open(path)
        new.assert_edge(1, 0)
        with pytest.raises(mc.FileError, match="deleted"):
            old.assert_edge(2, 0)
    new.assert_edge(3, 0)
    assert output(python("print(len(db.edges()), db.check())", path)) == ["2", "[]"]
    new.close()


def test_the_file_alone_holds_every_commit_once_writes_pause(path, tmp_path):
    def copied_edges():
        with mc.Database.open(shutil.copy(path, tmp_path / "copy.db")) as copied:
            return len(copied.edges())

    with mc.Database.open(path) as db:
        for n in range(1, 3):
            db.assert_edge(0, n)
            deadline = time.monotonic() + 10
            time.sleep(0.3)
            while time.monotonic() < deadline:
                with contextlib.suppress(mc.FormatError):  # copied while it changed
                    if copied_edges() == n:
                        break
            assert copied_edges() == n


@on_linux
def test_a_restored_backup_is_not_mixed_with_the_log_of_a_killed_writer(path, tmp_path):
    output(
        python("db.backup(sys.argv[2]); db.assert_edge(1, 2); os._exit(0)", path, tmp_path / "b")
    )
    shutil.copy(tmp_path / "b", path)
    with pytest.raises(mc.FileError, match="belongs to an earlier file"):
        mc.Database.open(path)
    os.remove(f"{path}-wal")
    with mc.Database.open(path) as db:
        assert (len(db.edges()), db.check()) == (0, [])


def test_a_reader_waits_for_a_file_that_is_being_created(path):
    path.touch()
    with ThreadPoolExecutor(1) as pool:
        opening = pool.submit(mc.Database.open, path, read_only=True)
        time.sleep(0.05)
        with mc.Database.open(path) as db, opening.result() as reader:
            db.assert_edge(1, 2)
            assert len(reader.edges()) == 1


@on_linux
def test_a_reader_of_a_backup_guards_the_log_that_a_writer_gives_it(path, tmp_path):
    with mc.Database.open(tmp_path / "original") as db:
        db.backup(path)
    with mc.Database.open(path, read_only=True) as reader:
        for n in range(1, 3):
            output(python(f"db.assert_edge(0, {n}); db.close()", path))
            assert n == 1 or os.path.exists(f"{path}-wal")
            assert len(reader.edges()) == n
            path.read_bytes()  # which drops the process's POSIX locks


def test_read_only_closed_and_backup(path, tmp_path):
    with pytest.raises(FileNotFoundError):
        mc.Database.open(path, read_only=True)
    with mc.Database.open(path) as db, mc.Database.open(path, read_only=True) as reader:
        db.assert_edge(0, 0)
        branch = db.fork("branch")
        with pytest.raises(mc.ReadOnlyError):
            reader.assert_edge(1, 0)
        with db.transaction():
            db.assert_edge(2, 0)
            reader.backup(tmp_path / "copy.db")
        assert list(stars(reader)) == [0, 2]
        with pytest.raises(mc.FileError, match="exists"):
            db.backup(path)
    for closed in (db, branch):
        with pytest.raises(mc.ClosedError):
            closed.edges()
    with mc.Database.open(tmp_path / "copy.db") as copy:
        assert (list(stars(copy.branch("branch"))), copy.check()) == ([0], [])


def altered(path, statement):
    with mc.Database.open(path) as db:
        db.write_edges(star(0, 3000))
    with contextlib.closing(sqlite3.connect(path, isolation_level=None)) as connection:
        connection.execute(statement)


@pytest.mark.parametrize(
    ("cause", "make"),
    [
        ("not a macrame", lambda path: path.write_text("source,target\n" * 20)),
        ("not a macrame", lambda path: altered(path, "PRAGMA application_id=7")),
        ("upgrade", lambda path: altered(path, "PRAGMA user_version=2")),
        ("damaged", lambda path: altered(path, "UPDATE state SET data = zeroblob(104)")),
        ("damaged", lambda path: altered(path, "DROP TABLE log")),
        ("damaged", lambda path: (altered(path, ""), os.truncate(path, 1 << 14))),
        ("damaged", lambda path: (altered(path, ""), os.truncate(path, path.stat().st_size - 1))),
    ],
)
def test_other_files_are_refused_untouched(path, cause, make):
    make(path)
    before = path.read_bytes()
    with pytest.raises(mc.FormatError, match=cause):
        mc.Database.open(path)
    assert (path.read_bytes(), os.listdir(path.parent)) == (before, [path.name])


@pytest.mark.parametrize("lost", ["", "WHERE rowid = 10"])
def test_derived_state_is_checked_and_rebuilt(path, lost):
    altered(path, f"DELETE FROM blocks {lost}")
    with mc.Database.open(path) as db:
        with pytest.raises(mc.FormatError, match="rebuild"):
            db.edges()
        assert "rebuild" in db.check()[0]
        db.rebuild()
        assert (stars(db), db.check()) == ({0: 3000}, [])
