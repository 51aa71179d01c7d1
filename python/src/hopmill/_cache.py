"""Arrays that are converted once, and then mapped into memory by every process that needs them.

An entry is a folder with a file of raw values for each array, and layout.json with their types and shapes. It is built
under another name and then renamed, so an entry that exists is whole.
"""

import json
import os
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from ._arrays import Arrays
from ._errors import Error
from ._folder import Table
from ._system import locked, user_caches

_mapped: dict[Path, Arrays] = {}


def cached(table: Table, name: str, convert: Callable[[], Iterator[Arrays]]) -> Arrays:
    """Returns read-only arrays made from a table. If they are not cached, convert yields them piece by piece."""
    entry = _root() / f"{table.name}-{table.digest}-{name}"
    if entry not in _mapped:
        try:
            if not entry.exists():
                _build(entry, table, convert)
            _mapped[entry] = _map(entry)
        except (OSError, ValueError) as error:
            raise Error(f"{entry}: {error} (remove it, or name another cache folder in HOPMILL_CACHE)") from error
    return _mapped[entry]


def _root() -> Path:
    return Path(os.environ.get("HOPMILL_CACHE") or user_caches() / "hopmill" / "columns")


def _build(entry: Path, table: Table, convert: Callable[[], Iterator[Arrays]]) -> None:
    entry.parent.mkdir(parents=True, exist_ok=True)
    with locked(Path(f"{entry}.lock")):
        if entry.exists():
            return
        partial = Path(f"{entry}.partial")
        partial.mkdir(exist_ok=True)
        try:
            _write(partial, convert())
            table.check_unchanged()  # or else another dataset's values would be kept under these checksums
            partial.rename(entry)
        finally:
            shutil.rmtree(partial, ignore_errors=True)


def _write(folder: Path, pieces: Iterator[Arrays]) -> None:
    layout: dict[str, dict[str, Any]] = {}
    for piece in pieces:
        for name, values in piece.items():
            with (folder / name).open("ab" if name in layout else "wb") as file:
                file.write(np.ascontiguousarray(values).reshape(-1).view(np.uint8).data)
            layout.setdefault(name, {"dtype": values.dtype.str, "shape": [0, *values.shape[1:]]})
            layout[name]["shape"][0] += len(values)
    (folder / "layout.json").write_text(json.dumps(layout))
    for path in folder.iterdir():
        with path.open("ab") as file:
            os.fsync(file.fileno())


def _map(entry: Path) -> Arrays:
    arrays: Arrays = {}
    for name, layout in json.loads((entry / "layout.json").read_text()).items():
        dtype, shape = layout["dtype"], tuple(layout["shape"])
        mappable = 0 not in shape
        arrays[name] = np.asarray(np.memmap(entry / name, dtype, "r", 0, shape)) if mappable else np.empty(shape, dtype)
    return arrays
