"""A loader's epochs as one pass."""

import argparse
import os
from collections.abc import Generator, Iterator, Sequence

from ._batch import Batch
from ._dataset import Dataset
from ._epochs import Epochs
from ._errors import Error, check_at_least, check_not_strings
from ._open import open as open_dataset
from ._server import Server
from ._shares import check_purpose, check_share
from ._sources import SampledSource, Share


def stream(
    graph: Dataset | str | os.PathLike[str],
    fanout: Sequence[int],
    *,
    split: str | None = None,
    epochs: int = 1,
    batch_size: int | None = None,
    expand: str = "frontier",
    random_seed: int = 0,
    flags: Sequence[str] = (),
    rank: int = 0,
    ranks: int = 1,
    start_epoch: int = 0,
    start_batch: int = 0,
    purpose: str | None = None,
    prefetch: int = 4,
    command: str | os.PathLike[str] | None = None,
) -> "Stream":
    """Samples a graph that `hopmill prepare` wrote, and yields the batches that `hopmill sample` would store.

    split is by default the training split, wherever the splits come from. flags are further flags of the command, such
    as "--replace" or "--partition=parts/". Ranks share each epoch as in `Dataset.batches`, by its purpose. A run
    resumes at start_batch of start_epoch, and still ends before epoch number `epochs`. command is the program: by
    default HOPMILL_BIN, the wheel's own, or hopmill on the PATH.

    A graph with links gives batches of links, from the splits of its edges, unless flags has --seeds.
    """
    check_share(rank, ranks, start_batch)
    check_purpose(purpose)
    check_at_least(0, start_epoch=start_epoch, prefetch=prefetch)
    check_not_strings(fanout=fanout, flags=flags)
    if start_epoch >= epochs:
        raise Error(f"start_epoch is {start_epoch}, which is not within {epochs} epochs, counted from 0")
    dataset = graph if isinstance(graph, Dataset) else open_dataset(graph)
    dataset._prepared_table("graph")
    like = _rows_like(flags)
    if like:
        dataset = dataset._with_rows_of(like)
    options = {
        "graph": dataset._folder.for_command(),
        "fanout": ",".join(map(str, fanout)),
        "epochs": epochs,
        "batch-size": batch_size,
        "expand": expand,
        "random-seed": random_seed,
        "purpose": purpose,
    }
    arguments = [f"--{name}={value}" for name, value in options.items() if value is not None]
    source = SampledSource(dataset, split, [*arguments, *flags], prefetch, command)
    loader = Epochs(source, Share(rank, ranks), drop_last=False, convert=lambda batch: batch)
    loader._resume(start_epoch, start_batch)
    return Stream(source.server, _in_one_pass(loader, source, epochs - start_epoch))


class Stream:
    """One pass over batches, from `stream`. Its process ends when it is finished, closed or dropped.

    A loop that is left early can be continued by another. One that finds nothing left raises `Error`.
    """

    def __init__(self, server: Server, batches: Generator[Batch, None, None]) -> None:
        self.pid = server.pid
        """The id of the process that samples."""
        self._batches = batches
        self._end = server.close
        self._looped = False
        self._check_process = server.check_process

    def __iter__(self) -> Iterator[Batch]:
        self._check_process()
        empty_repeat = self._looped
        self._looped = True
        for batch in self._batches:  # "yield from" would close the stream when a loop is left early.
            empty_repeat = False
            yield batch
        if empty_repeat:
            raise Error(
                "the stream has ended, so this loop over it would get no batches (ask hopmill.stream for all epochs "
                "and loop once, or call it for each epoch e with start_epoch=e and epochs=e + 1)"
            )

    def __next__(self) -> Batch:
        self._check_process()
        try:
            return next(self._batches)
        except StopIteration:
            self._looped = True
            raise

    def __enter__(self) -> "Stream":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Ends the process, and with it the iteration."""
        self._batches.close()
        self._end()


def _rows_like(flags: Sequence[str]) -> str | None:
    """Returns the dataset whose embedding rows the nodes keep under some flags of the command."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    parser.add_argument("--like", nargs="?")
    parser.add_argument("--new-rows", nargs="?", const="true", default="false")
    given, _ = parser.parse_known_args(list(map(str, flags)))
    return given.like if given.new_rows.lower() in ("false", "f", "0") else None


def _in_one_pass(loader: Epochs, source: SampledSource, epochs: int) -> Generator[Batch, None, None]:
    with loader:
        for _ in range(epochs if source.split.train and len(loader) else 1):
            try:
                yield from loader
            except ValueError as error:  # The place to resume at is beyond the epoch.
                raise Error(str(error)) from None
