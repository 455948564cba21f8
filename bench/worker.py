"""Runs a job in a fresh process that is frozen between its turns.

Freezing lets every engine load once and keep its own spin-wait policy, while no idle thread of one
takes a core from another. It relies on Linux signals.
"""

import ctypes
import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from multiprocessing.connection import Connection
from types import TracebackType
from typing import Generic, Self, TypeVar

T = TypeVar("T")

_PR_SET_PDEATHSIG = 1
# Far beyond any honest turn, so that a hung engine costs only its own column.
_TURN_TIMEOUT_SECONDS = 300


class WorkerError(Exception):
    """The job raised an exception, or its process crashed or hung."""


def _serve(job: Callable[[], Iterator[object]], connection: Connection) -> None:
    # A frozen process would never notice that its parent has gone.
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    steps = job()
    while connection.recv():
        try:
            connection.send(next(steps))
        except Exception as error:  # Each engine has its own exception types.
            message = " ".join(str(error).split())
            connection.send(WorkerError(f"{type(error).__name__}: {message}"))


class Worker(Generic[T]):
    """Steps through a generator in another process. `job` must be picklable."""

    def __init__(self, job: Callable[[], Iterator[T]]) -> None:
        # The child reads this as it imports numpy. OMP_NUM_THREADS would hold back ncnn too.
        os.environ["OPENBLAS_NUM_THREADS"] = "1"
        context = multiprocessing.get_context("spawn")
        self._connection, child = context.Pipe()
        self._process = context.Process(target=_serve, args=(job, child))
        self._process.start()
        child.close()
        assert self._process.pid is not None
        self._pid = self._process.pid

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self.close()

    def take_turn(self) -> T:
        """Runs the job to its next `yield`. After a `WorkerError`, the process is gone."""
        try:
            reply = self._exchange()
        except (EOFError, ConnectionError):
            self._process.join()
            reply = WorkerError(f"the process ended with status {self._process.exitcode}")
        if isinstance(reply, WorkerError):
            self.close()
            raise reply
        os.kill(self._pid, signal.SIGSTOP)
        os.waitid(os.P_PID, self._pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        return reply

    def close(self) -> None:
        self._process.kill()
        self._process.join()
        self._connection.close()

    def _exchange(self) -> T | WorkerError:
        self._connection.send(True)
        os.kill(self._pid, signal.SIGCONT)
        if not self._connection.poll(_TURN_TIMEOUT_SECONDS):
            return WorkerError(f"no answer in {_TURN_TIMEOUT_SECONDS} s")
        reply: T | WorkerError = self._connection.recv()
        return reply
