"""What happens when this process forks. Windows has no forks."""

import os
import sys
import threading
from collections.abc import Callable

no_fork = threading.RLock()
"""While a thread holds it, no other one forks."""

_before: list[Callable[[], None]] = []


def before_fork(action: Callable[[], None]) -> None:
    """Has action run before every later fork. `no_fork` is held from before the action until after the fork."""
    _before.append(action)


def after_fork_in_child(action: Callable[[], None]) -> None:
    """Has every later fork of this process start with action."""
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=action)


def _prepare() -> None:
    no_fork.acquire()
    for action in _before:
        action()


if sys.platform != "win32":
    os.register_at_fork(before=_prepare, after_in_parent=no_fork.release, after_in_child=no_fork.release)
