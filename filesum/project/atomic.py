"""Replace a file in one step, so that no reader and no crash sees half of it."""

import os
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filesum.errors import RefusedError

CHANGED = "changed while filesum was running; run it again"


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch file that takes the place, mode and owner of ``path``."""
    path = path.resolve()
    scratch = path.with_name(f".filesum-{os.urandom(6).hex()}.tmp")
    try:
        scratch.touch(0o600 if path.exists() else 0o666, exist_ok=False)
        yield scratch
        with scratch.open("rb+") as handle:
            os.fsync(handle.fileno())
        if path.exists():
            old = path.stat()
            with suppress(PermissionError, AttributeError):  # Not root, or Windows.
                os.chown(scratch, old.st_uid, old.st_gid)
            shutil.copymode(path, scratch)
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write(path: Path, data: bytes) -> None:
    """Write ``data`` to ``path`` atomically."""
    with replacing(path) as scratch:
        scratch.write_bytes(data)


def require_writable(path: Path) -> None:
    """Refuse a file that is read-only, even for root, or that we cannot replace."""
    status = path.stat()
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP) or not os.access(
        path, os.W_OK
    ):
        raise RefusedError("read-only; make it writable, or add it to `exclude`")
    if not os.access(path.parent, os.W_OK):
        raise RefusedError("its folder is read-only, so it cannot be replaced safely")
    if status.st_nlink > 1:
        raise RefusedError("it has other hard links, which replacing it would break")


def rewrite(path: Path, old: bytes, new: bytes) -> None:
    """Replace the file atomically, unless it no longer holds ``old``."""
    try:
        require_writable(path)
        with replacing(path) as scratch:
            scratch.write_bytes(new)
            if path.is_symlink() or path.read_bytes() != old:
                raise RefusedError(CHANGED)
    except OSError as error:
        raise RefusedError(f"cannot be written: {error.strerror}") from error
