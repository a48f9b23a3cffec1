"""What the command does to its own process for speed, and a library must not."""

import atexit
import gc
import io
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import IO, TypeVar

T = TypeVar("T")
_FILES_A_WORKER = 48  # Fewer do not repay starting it.
_M_TRIM_THRESHOLD, _M_MMAP_MAX = -1, -4  # From glibc's malloc.h.


def tune() -> None:
    """Set up the garbage collector, torch's threads and the output streams."""
    # Collecting during imports, and at exit, is a tenth of a short run.
    gc.set_threshold(50_000)
    atexit.register(gc.freeze)
    # By default torch's threads spin 30 times as long for each other, which
    # makes a run several times slower when other programs want the cores.
    os.environ.setdefault("GOMP_SPINCOUNT", "10000")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")


def discard(stream: IO[str]) -> None:
    """Send a broken stream to nowhere, so that the flush at exit does not fail."""
    with suppress(OSError, ValueError), Path(os.devnull).open("wb") as nowhere:
        os.dup2(nowhere.fileno(), stream.fileno())


def keep_freed_memory() -> None:
    """Stop glibc from handing large blocks back, to fault them in again at once."""
    import ctypes
    import platform

    if platform.libc_ver()[0] == "glibc":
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
        import signal
        from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
        from multiprocessing import get_context

        deaf = signal.signal, (signal.SIGINT, signal.SIG_IGN)  # We report Ctrl-C.
        with (
            suppress(OSError, NotImplementedError, BrokenExecutor),
            ProcessPoolExecutor(workers, get_context("fork"), *deaf) as pool,
        ):
            return [*pool.map(parse, paths, chunksize=8)]
    return [*map(parse, paths)]
