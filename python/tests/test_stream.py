"""Streams against stored batches, and the life of their process."""

import itertools
import os
import signal

import pytest

import hopmill
from support import BATCH_SIZE, assert_same

ENDLESS = 2**31 - 1


@pytest.fixture
def stream(tables):
    return lambda **options: hopmill.stream(tables.prepare(), [3, 2], batch_size=BATCH_SIZE, **options)


def assert_gone(pid):
    with pytest.raises(ChildProcessError):
        os.waitpid(pid, os.WNOHANG)


@pytest.mark.parametrize("prefetch", [0, 4])
def test_equals_stored(stream, stored, prefetch):
    data = hopmill.open(stored)
    batches = stream(epochs=2, prefetch=prefetch)
    assert_same(batches, [*data.batches(epoch=0), *data.batches(epoch=1)])
    assert_gone(batches.pid)


def test_takes_an_open_graph(stream, tables):
    assert_same(hopmill.stream(hopmill.open(tables.prepare()), [3, 2], batch_size=BATCH_SIZE), stream())


def test_other_flags(stream, tables):
    flags = "--replace", "--inline-features", "--max-seeds=40"
    data = hopmill.open(tables.sample("--fanout=3,2", "--expand=all", "--random-seed=-5", *flags))
    got = list(stream(expand="all", random_seed=-5, flags=flags))
    assert_same(got, data.batches())
    assert [b.expand for b in got] == ["all"] * 3


@pytest.mark.parametrize("rank", range(3))
def test_shares_and_resuming(stream, stored, rank):
    data = hopmill.open(stored)
    share = {"rank": rank, "ranks": 3}
    rest = [*data.batches(epoch=0, start_batch=5, **share), *data.batches(epoch=1, **share)]
    assert_same(stream(epochs=2, start_batch=5, **share), rest)
    assert_same(stream(epochs=2, start_epoch=1, start_batch=3, **share), data.batches(epoch=1, start_batch=3, **share))
    assert_same(stream(split="valid", epochs=2, **share), data.batches("valid", **share))


@pytest.mark.parametrize("taken", [0, 2])
def test_closing_ends_the_process(stream, taken):
    with stream(epochs=ENDLESS) as batches:
        assert [next(batches).batch for _ in range(taken)] == list(range(taken))
    assert_gone(batches.pid)
    assert list(batches) == []


@pytest.mark.parametrize("taken", [0, 2])
def test_dropping_ends_the_process(stream, taken):
    batches = stream(epochs=ENDLESS)
    pid = batches.pid
    assert [next(batches).batch for _ in range(taken)] == list(range(taken))
    del batches
    assert_gone(pid)


@pytest.mark.parametrize("first_loop", [list, lambda batches: list(itertools.islice(batches, 7))])
def test_a_second_loop_is_refused(stream, first_loop):
    batches = stream()
    assert len(first_loop(batches)) == 7
    with pytest.raises(hopmill.Error, match="the stream has ended.*start_epoch=e"):
        list(batches)


def test_a_loop_after_closing_is_refused(stream):
    with stream(epochs=ENDLESS) as batches:
        next(iter(batches))
    with pytest.raises(hopmill.Error, match="the stream has ended"):
        list(batches)


def test_a_loop_continues_one_that_was_left(stream, stored):
    batches = stream()
    assert_same([*itertools.islice(batches, 3), next(batches), *batches], hopmill.open(stored).batches())


def test_a_stream_for_each_epoch(stream, stored):
    for epoch in range(2):
        assert_same(stream(start_epoch=epoch, epochs=epoch + 1), hopmill.open(stored).batches(epoch=epoch))


def test_the_commands_error_is_raised(stream):
    with pytest.raises(hopmill.Error, match="status 2: .*sideways"):
        list(stream(expand="sideways"))


def test_a_killed_process_is_no_end_of_training(stream):
    batches = stream(epochs=ENDLESS)
    next(batches)
    os.kill(batches.pid, signal.SIGKILL)
    with pytest.raises(hopmill.Error, match="status -9"):
        list(batches)


def test_finding_the_command(stream, tmp_path, monkeypatch):
    (tmp_path / "hopmill").symlink_to(os.environ["HOPMILL_BIN"])
    monkeypatch.setenv("HOPMILL_BIN", str(tmp_path / "absent"))
    with pytest.raises(hopmill.Error, match="no program .*absent"):
        stream()
    assert len(list(stream(command=tmp_path / "hopmill"))) == 7
    monkeypatch.delenv("HOPMILL_BIN")
    monkeypatch.setenv("PATH", str(tmp_path))
    assert len(list(stream())) == 7


def test_own_seeds_and_warnings(stream, stored, tmp_path):
    (seed,) = hopmill.open(stored).ids_of([3])
    (tmp_path / "seeds.csv").write_text(f"id\n{seed}\n{seed}\n")
    with pytest.warns(UserWarning, match="repeated seeds count once"):
        (batch,) = stream(flags=[f"--seeds={tmp_path}/seeds.csv"])
    assert list(batch.seed_ids) == [seed]
