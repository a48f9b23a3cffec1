"""Replace a file in one step, so that no reader and no crash sees half of it."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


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
