"""A process of the command gathers large batches into shared memory, which behaves as private memory does."""

import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import threading
import weakref

import numpy as np
import pytest

import hopmill
from hopmill import _gatherer
from hopmill._buffers import Buffers
from hopmill._process import Process
from kept import BATCHES, address

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has such a process")


@pytest.fixture(autouse=True)
def by_numpy(monkeypatch):
    """Makes every batch count as large, and lists the orders that NumPy has had to fill."""
    for name in "_LEAST_COLUMN_BYTES", "_LEAST_ROW_BYTES", "_LEAST_ORDER_BYTES":
        monkeypatch.setattr(_gatherer, name, 1)
    calls = []
    for name, function in ("fill", _gatherer.fill), ("gather", _gatherer.gather):
        monkeypatch.setattr(_gatherer, name, lambda *args, f=function: calls.append(f) or f(*args))
    return calls


def assert_right(wide, batches):
    count = 0
    for count, batch in enumerate(batches, 1):  # noqa: B007
        np.testing.assert_array_equal(batch.features, wide.features[batch.sample_index])
        batch.features[:] = -1
    return count


@pytest.mark.parametrize("prefetch", [1, 3, 20])
def test_the_process_gathers_every_stored_batch(wide, by_numpy, prefetch):
    assert assert_right(wide, wide.batches(prefetch=prefetch)) == BATCHES
    assert by_numpy == []


def test_it_gathers_fresh_batches_and_ends_with_the_loader(wide, by_numpy):
    with hopmill.Loader(wide.graph, [4], batch_size=64) as loader:
        assert assert_right(wide, loader) == BATCHES
        pid = loader._source.server._gatherer._process.pid
    assert by_numpy == []
    assert not os.path.exists(f"/proc/{pid}")


def test_it_ends_with_its_dataset_and_the_batches_stay(wide):
    data = hopmill.open(wide.stored)
    batches = list(data.batches())
    pid = data._gatherer._process.pid
    assert len(pickle.dumps(data)) < 100_000
    del data
    assert assert_right(wide, batches) == BATCHES
    assert not os.path.exists(f"/proc/{pid}")


def test_a_loop_takes_a_few_blocks(wide):
    data = hopmill.open(wide.stored)
    assert len({address(batch.features) >> 16 for _ in range(3) for batch in data.batches()}) <= 19


def test_what_is_kept_never_changes(wide):
    wide.assert_kept(wide.batches(), lambda b: b.features[1:], part=lambda x: x[1:])


def test_a_trainer_may_keep_more_batches_than_there_are_blocks(wide, by_numpy):
    data = hopmill.open(wide.stored)
    assert assert_right(wide, [batch for _ in range(4) for batch in data.batches()]) == 4 * BATCHES
    assert len(by_numpy) == 4 * BATCHES - 64


def test_a_fork_keeps_its_batch(wide):
    wide.assert_a_fork_keeps(batch.features for batch in wide.batches())


def test_a_fork_changes_no_batch_of_its_parent(wide):
    batches = wide.batches()
    kept = list(batches)[:2]

    def write_and_read():
        assert assert_right(wide, kept) == 2
        assert assert_right(wide, batches) == BATCHES

    for _ in range(2):
        child = multiprocessing.get_context("fork").Process(target=write_and_read)
        child.start()
        child.join()
        assert child.exitcode == 0
    assert assert_right(wide, kept) == 2
    child = multiprocessing.get_context("fork").Process()
    child.start()
    child.join()
    assert (kept[0].features == -1).all()


def test_a_fork_cannot_go_on_with_a_loop_of_its_parent(wide):
    batches = iter(wide.batches())
    next(batches)

    def go_on():
        with pytest.raises(hopmill.Error, match="begin a new loop"):
            list(batches)

    child = multiprocessing.get_context("fork").Process(target=go_on, daemon=True)
    child.start()
    child.join(60)
    assert child.exitcode == 0
    assert assert_right(wide, batches) == BATCHES - 1


def test_numpy_takes_over_from_a_process_that_is_killed(wide, by_numpy):
    data = hopmill.open(wide.stored)
    batches = iter(data.batches())
    next(batches)
    os.kill(data._gatherer._process.pid, signal.SIGKILL)
    assert assert_right(wide, batches) == BATCHES - 1
    assert by_numpy


def open_blocks():
    with os.scandir("/proc/self/fd") as entries:
        return sum("hopmill-features" in os.path.realpath(entry) for entry in entries)


def test_kept_batches_of_many_datasets_leave_files_to_open(wide):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (256, limits[1]))
    try:
        kept = [batch for _ in range(8) for batch in wide.batches()]
        assert open_blocks() <= 64
    finally:
        resource.setrlimit(resource.RLIMIT_NOFILE, limits)
    assert assert_right(wide, kept) == 8 * BATCHES


def test_a_closed_loader_holds_no_blocks(wide):
    with hopmill.Loader(wide.graph, [4], batch_size=64) as loader:
        assert assert_right(wide, loader) == BATCHES
        blocks = [weakref.ref(block) for block in loader._source.server._gatherer._pool.blocks]
    assert blocks
    assert not any(block() is not None for block in blocks)


def test_orders_that_are_under_way_start_no_process_once_it_is_closed(wide):
    gatherer = _gatherer.Gatherer()
    rows = np.arange(100)
    with gatherer.together() as gather:
        features = gather(hopmill.open(wide.stored).features, rows, Buffers())
        gatherer.close()
    assert gatherer._process is None
    np.testing.assert_array_equal(features, wide.features[rows])


def test_a_fork_waits_until_the_process_has_started(wide, monkeypatch):
    child = multiprocessing.get_context("fork").Process()
    forking = threading.Thread(target=child.start)
    forked_meanwhile = []

    def start(*arguments):
        forking.start()
        forking.join(0.2)
        forked_meanwhile.append(not forking.is_alive())
        return Process(*arguments)

    monkeypatch.setattr(_gatherer, "Process", start)
    assert assert_right(wide, wide.batches()) == BATCHES
    forking.join()
    child.join()
    assert forked_meanwhile == [False]


def test_a_fork_sees_nothing_that_another_thread_writes_later():
    # Hooks run in the order of their registration, so this one stands for a thread that runs right after the fork.
    script = """
import os
os.register_at_fork(after_in_parent=lambda: values.fill(2))
from hopmill._shared_blocks import Pool
_, values = Pool().take(64)
values.fill(1)
reading, writing = os.pipe()
if os.fork() == 0:
    os.read(reading, 1)
    os._exit(int(values[0]))
os.write(writing, b"x")
print(os.waitstatus_to_exitcode(os.wait()[1]), values[0])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "1 2\n"


def test_stored_batches_need_no_command(wide, monkeypatch):
    monkeypatch.setenv("HOPMILL_BIN", "no-such-program")
    assert assert_right(wide, wide.batches()) == BATCHES


def test_no_thread_outlives_a_trainer_that_leaves_its_loader_open(wide):
    # The handler is registered first, so it runs last.
    script = f"""
import atexit, threading
atexit.register(lambda: print(threading.active_count()))
import hopmill
loader = hopmill.Loader({str(wide.graph)!r}, [4])
batches = list(loader)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, check=True, text=True).stdout == "1\n"


@pytest.mark.parametrize(("short_by", "grouped"), [(0, True), (1, False)])
def test_batches_are_grouped_only_for_a_large_column(wide, monkeypatch, short_by, grouped):
    monkeypatch.setattr(_gatherer, "_LEAST_COLUMN_BYTES", wide.features.astype(np.float32).nbytes + short_by)
    groups = []
    together = _gatherer.Gatherer.together
    monkeypatch.setattr(_gatherer.Gatherer, "together", lambda self: groups.append(self) or together(self))
    assert assert_right(wide, wide.batches()) == BATCHES
    assert bool(groups) == grouped
