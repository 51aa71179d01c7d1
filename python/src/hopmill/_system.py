"""What differs between operating systems."""

import errno
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

if sys.platform == "win32":
    import msvcrt

    _CACHES = "AppData/Local"

    def _lock(descriptor: int) -> None:
        while True:
            try:
                return msvcrt.locking(descriptor, msvcrt.LK_LOCK, 1)
            except OSError as error:
                if error.errno != errno.EDEADLOCK:  # which only says that ten seconds have passed
                    raise

    def _unlock(descriptor: int) -> None:
        msvcrt.locking(descriptor, msvcrt.LK_UNLCK, 1)

    def _read(descriptor: int, size: int) -> bytes:
        os.lseek(descriptor, 0, os.SEEK_SET)
        return os.read(descriptor, size)

else:
    import fcntl

    _CACHES = "Library/Caches" if sys.platform == "darwin" else ".cache"

    def _lock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_EX)

    def _unlock(descriptor: int) -> None:
        fcntl.flock(descriptor, fcntl.LOCK_UN)

    def _read(descriptor: int, size: int) -> bytes:
        return os.pread(descriptor, size, 0)


def user_caches() -> Path:
    """Returns the folder that holds the user's caches."""
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / _CACHES)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Waits for other threads and processes. The system releases the lock of one that is killed."""
    with path.open("a") as file:
        _lock(file.fileno())
        try:
            yield
        finally:
            _unlock(file.fileno())  # closing is not enough if the process has forked meanwhile


def written_so_far(file: IO[bytes]) -> str:
    """Returns the text in a file that a child process is writing, and leaves the child at its end."""
    return _read(file.fileno(), os.fstat(file.fileno()).st_size).decode(errors="replace")
