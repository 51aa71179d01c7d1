"""What differs between operating systems in keeping pipes to a child process."""

import sys
from contextlib import suppress


def widen_pipe(descriptor: int) -> None:
    """Lets a pipe hold 1 MiB where the system allows it, so that its two ends seldom wait for each other."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(descriptor, fcntl.F_SETPIPE_SZ, 1 << 20)
