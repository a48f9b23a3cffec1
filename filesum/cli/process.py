"""What the command does to its own process for speed, and a library must not."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, TypeVar

T = TypeVar("T")
_FILES_A_WORKER = 48  # Fewer do not repay starting it.
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.
_PR_SET_PDEATHSIG = 1  # From Linux's prctl.h.


def tune() -> None:
    """Set up the garbage collector, torch's threads and the output streams."""
    # Records hold no cycles, so collecting often, or at exit, only costs time.
    gc.set_threshold(200_000, 20, 20)
    atexit.register(gc.freeze)
    # By default torch's threads spin 30 times as long for each other, which
    # makes a run several times slower when other programs want the cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


@contextmanager
def no_collecting() -> Iterator[None]:
    """Pause the garbage collector, for imports, which make no garbage."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()  # Or the next collection would go through all of it.
        if was_on:
            gc.enable()


@contextmanager
def tidy_when_terminated() -> Iterator[None]:
    """On SIGTERM or SIGHUP, delete half-written scratch files before ending."""
    import signal

    def end(number: int, frame: object) -> None:
        writer = sys.modules.get("filesum.project.atomic")
        for scratch in [*writer.unfinished] if writer else []:
            with suppress(OSError):
                scratch.unlink()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    numbers = [getattr(signal, n) for n in ("SIGTERM", "SIGHUP") if hasattr(signal, n)]
    with ExitStack() as stack:
        for number in numbers:
            # Under nohup SIGHUP is ignored, and only the main thread has handlers.
            if signal.getsignal(number) == signal.SIG_DFL:
                with suppress(ValueError):
                    stack.callback(signal.signal, number, signal.signal(number, end))
        yield


@contextmanager
def closed_pipe_exits() -> Iterator[None]:
    """Exit as SIGPIPE would. Click's own answer is 1, which means findings."""
    try:
        yield
    except BrokenPipeError:
        discard(sys.stdout)
        sys.exit(141)


def discard(stream: IO[str]) -> None:
    """Send a broken stream to nowhere, so that the flush at exit does not fail."""
    with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def keep_freed_memory() -> None:
    """Stop glibc from handing large blocks back, to fault them in again at once."""
    import ctypes
    import platform

    if sys.platform == "linux" and platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.mallopt(_M_MMAP_MAX, 0)
        libc.mallopt(_M_TRIM_THRESHOLD, 2**31 - 1)


def spread(parse: Callable[[Path], T], paths: Sequence[Path]) -> list[T]:
    """Parse the files, side by side if they are many.

    This takes Linux's fork. A spawned Python would look for its imports in the
    current folder, among the files that we must never run.
    """
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    if (workers := min(cores, len(paths) // _FILES_A_WORKER)) > 1:
        from concurrent.futures import ProcessPoolExecutor
        from multiprocessing import get_context

        start = _become_worker, (os.getpid(),)
        # With no semaphores or threads to be had, or a worker killed, do it here.
        with (
            suppress(OSError, RuntimeError),
            ProcessPoolExecutor(workers, get_context("fork"), *start) as pool,
        ):
            return [*pool.map(parse, paths, chunksize=8)]
    return [*map(parse, paths)]


def _become_worker(parent: int) -> None:
    """Leave Ctrl-C for the parent to report, and end when it does, however it does."""
    import ctypes
    import signal

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
    if os.getppid() != parent:  # It ended before we asked.
        os._exit(1)
