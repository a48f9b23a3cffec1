"""Get each file's record from the cache, or else by parsing it, on every core."""

import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filesum.errors import RefusedError
from filesum.languages.python import parsing
from filesum.languages.python.analysis import Module, analyse
from filesum.project.cache import Cache, digest

_FILES_A_WORKER = 48  # Fewer do not repay starting it.
_SAMPLE_STEP = 16


def load(path: Path, cache: Cache) -> tuple[bytes, Module]:
    """Return a file's bytes and record, or refuse it."""
    data = parsing.read(path)
    stamp = digest(data)
    stored = cache.get("module", path, stamp)
    if stored is None:
        stored = _record(data)
        cache.put("module", path, stamp, stored)
    if isinstance(stored, str):
        raise RefusedError(stored)
    return data, Module(**stored)


def preload(paths: Iterable[Path], cache: Cache) -> None:
    """If many files are new, parse them side by side. `load` does what is left.

    This takes Linux's fork. A spawned Python would look for its imports in the
    current folder, among the files that we must never run.
    """
    paths = list(paths)
    new = sum(_is_new(path, cache) for path in paths[::_SAMPLE_STEP]) * _SAMPLE_STEP
    cores = len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1
    workers = min(cores, new // _FILES_A_WORKER)
    if workers < 2:
        return
    import signal
    from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
    from multiprocessing import get_context

    paths = [path for path in paths if _is_new(path, cache)]
    deaf = signal.signal, (signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is ours to report.
    with (
        suppress(OSError, NotImplementedError, BrokenExecutor),
        ProcessPoolExecutor(workers, get_context("fork"), *deaf) as pool,
    ):
        for path, found in zip(paths, pool.map(_work, paths, chunksize=8), strict=True):
            if found:
                cache.put("module", path, *found)


def _is_new(path: Path, cache: Cache) -> bool:
    with suppress(RefusedError):
        return cache.get("module", path, digest(parsing.read(path))) is None
    return False


def _work(path: Path) -> tuple[str, Any] | None:
    with suppress(RefusedError):
        data = parsing.read(path)
        return digest(data), _record(data)
    return None


def _record(data: bytes) -> Any:
    """Return the record's fields, or the cause of a refusal."""
    try:
        return vars(analyse(data))
    except RefusedError as error:
        return str(error)
