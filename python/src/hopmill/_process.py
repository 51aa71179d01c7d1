"""The process of `hopmill serve`, and the pipes to it. Requests are lines of JSON, and replies an Arrow IPC stream."""

import atexit
import json
import os
import queue
import re
import subprocess
import tempfile
import threading
import weakref
from collections.abc import Iterator, Sequence
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa

from ._buffers import Buffers
from ._errors import Error
from ._folder import Json
from ._forks import after_fork_in_child, no_fork
from ._pipes import widen_pipe
from ._system import written_so_far
from ._urls import redact_message

_GRACE_SECONDS = 5


class Process:
    """A running command. It ends when its standard input does, and so with the process that started it.

    A thread reads the replies, so that an interrupt never leaves one half read, and the command never waits to be rid
    of one. Messages go to a file, which unlike a pipe cannot fill up.
    """

    def __init__(self, arguments: Sequence[str], name: str = "hopmill sample") -> None:
        self._name = name
        self._urls = [url for argument in arguments for url in re.findall(r"[\w+.-]*://.*", argument, re.DOTALL)]
        self._parent = os.getpid()
        self._messages = tempfile.TemporaryFile()  # noqa: SIM115 - The method end closes it.
        self.first_reply: Future[Any] = Future()
        """A record without rows, which comes unasked once the graph is loaded."""
        self._sending = threading.Lock()
        self._ended = False
        self._expected: queue.SimpleQueue[Future[Any] | None] = queue.SimpleQueue()
        self._expected.put(self.first_reply)
        self._thread = threading.Thread(target=self._deliver, name="hopmill-replies", daemon=True)
        # A fork would keep the pipe whose end tells Popen that the command has started, and Popen would wait for it.
        with no_fork:
            self._child = subprocess.Popen(
                arguments, bufsize=0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._messages
            )
            assert self._child.stdin and self._child.stdout
            self._requests = self._child.stdin
            self._replies = self._child.stdout
            _running.add(self)
        widen_pipe(self._replies.fileno())
        self.pid = self._child.pid
        self._thread.start()

    def ask(self, request: Json | None) -> Future[Any]:
        """Sends a request, and returns the record that will answer it. A failure of the command is raised from that.

        None stands for the next record of a command that streams unasked.
        """
        self.check_usable()
        reply: Future[Any] = Future()
        with self._sending:
            self._expected.put(reply)
            with suppress(OSError, ValueError):  # The command has ended, and the reply will say why.
                self._requests.write(b"" if request is None else json.dumps(request).encode() + b"\n")
        if self._ended:  # Another thread has ended it meanwhile, so that no reply may come.
            raise _closed()
        return reply

    def messages(self) -> str:
        """Returns what the command has written to standard error, without the secrets in its URLs."""
        text = written_so_far(self._messages).strip()
        for url in self._urls:
            text = redact_message(text, url)
        return text

    def check_owner(self) -> None:
        """Refuses a forked copy, which has no pipes to the command."""
        if os.getpid() != self._parent:
            raise Error("a stream belongs to the process that started it (call hopmill.stream in each worker)")

    def check_usable(self) -> None:
        """Refuses that, and a command that was ended."""
        self.check_owner()
        if self._ended:
            raise _closed()

    def end(self) -> None:
        """Ends the command. The garbage collector may call this on any thread, so it takes no lock."""
        if os.getpid() != self._parent or self._ended:  # A forked copy, as in a DataLoader's worker, must not end it.
            return
        self._ended = True
        self._child.terminate()
        self._wait()
        self._expected.put(None)

    def _wait(self) -> int:
        try:
            return self._child.wait(_GRACE_SECONDS)
        except subprocess.TimeoutExpired:
            self._child.kill()
            return self._child.wait()

    def _deliver(self) -> None:
        records = self._records()
        failure = None
        for reply in iter(self._expected.get, None):
            if failure is None:
                try:
                    reply.set_result(next(records))
                except Exception as error:
                    failure = self._explain(error)
            if failure is not None:
                reply.set_exception(Error(failure))
            del reply  # The thread must not keep a record while it waits.
        with self._sending:
            self._close_pipes()
        self._messages.close()

    def _records(self) -> Iterator[Any]:
        yield from pa.ipc.open_stream(_WholeReads(self._replies))

    def _explain(self, error: Exception) -> str:
        if self._ended:
            return str(_closed())
        self._replies.close()  # This stops a command that is still writing.
        status = self._wait()
        if status:
            return f"{self._name} ended with status {status}: {self.messages() or 'no message'}"
        return f"the output of {self._name} is not a stream of batches: {str(error) or 'it ends early'}"

    def _close_pipes(self) -> None:
        self._requests.close()
        self._replies.close()


class _WholeReads:
    """Gives Arrow all the bytes that it asks of a pipe. A buffered file would too, but its lock is unsafe in a fork."""

    closed = False

    def __init__(self, pipe: Any) -> None:
        self._pipe = pipe
        self._buffers = Buffers()

    def read(self, size: int) -> memoryview:
        data = self._buffers.empty((size,), np.dtype(np.uint8)).data
        filled = 0
        while filled < size and (count := self._pipe.readinto(data[filled:])):
            filled += count
        return data[:filled]


def _closed() -> Error:
    return Error("the sampling process was closed, so it gives no more batches")


_running: weakref.WeakSet[Process] = weakref.WeakSet()


def _leave_pipes_to_parent() -> None:
    """Closes a fork's copies of the pipes, which would keep the commands alive after their parent's death."""
    for process in _running:
        process._close_pipes()


def _end_all() -> None:
    """Waits for the threads that read replies. One that is within Arrow when the interpreter ends would abort it."""
    for process in list(_running):
        process.end()
        process._thread.join(_GRACE_SECONDS)


after_fork_in_child(_leave_pipes_to_parent)
atexit.register(_end_all)
