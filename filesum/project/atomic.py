"""The one way that filesum writes a file: whole or not at all, and losing nothing.

No reader and no crash sees half of a file. What replacing it would break, such as
a hard link or a device, is refused, and so is a link out of the repository.
"""

import errno
import os
import stat
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from filesum.errors import RefusedError
from filesum.project import metadata
from filesum.project.folders import git_top
from filesum.project.repository import Repository
from filesum.project.space import cache_folder
from filesum.text import shown

CHANGED = "changed while filesum was running; run it again"
LOCK_SECONDS = 60

unfinished: set[Path] = set()  # Scratch files, for a process that must end at once.


class _NamedError(RefusedError):
    """A refusal that already names its file."""


def read(path: Path) -> bytes | None:
    """Return what a file that we may write holds, or None if there is none yet."""
    with _naming(path, "read"):
        return path.read_bytes() if _regular(path) else None


def destination(path: Path, within: Path | None = None) -> Path:
    """Return the real file that writing ``path`` replaces, or refuse to write it."""
    with _naming(path):
        exists = _regular(path)
        _require_inside(path.absolute(), within)
        target = Path(os.path.realpath(path))
        if exists:
            require_writable(target, advice="")
        return target


def require_inside(path: Path) -> None:
    """Refuse to write anything under a path that a link leads out of its repository."""
    with _naming(path):
        _require_inside(path.absolute(), None)


def write(path: Path, data: bytes, within: Path | None = None) -> None:
    """Write ``data`` to ``path``. No link may lead out of ``within``, or out of git."""
    with replacing(path, within) as scratch:
        scratch.write_bytes(data)


def update(
    path: Path,
    change: Callable[[bytes | None], bytes | None],
    within: Path | None = None,
) -> bool:
    """Read, change and write a file while other runs wait. Say whether it changed."""
    with locked(path):
        old = read(path)
        if (new := change(old)) is None or new == old:
            return False
        with replacing(path, within) as scratch:
            scratch.write_bytes(new)
            if read(path) != old:  # An editor takes no lock.
                raise RefusedError(CHANGED)
        return True


def rewrite(path: Path, old: bytes, new: bytes) -> None:
    """Replace a source file, unless it no longer holds ``old``."""
    try:
        with locked(path):
            require_writable(path)
            with _scratch_for(path) as scratch:
                scratch.write_bytes(new)
                if path.is_symlink() or path.read_bytes() != old:
                    raise RefusedError(CHANGED)
    except OSError as error:
        raise RefusedError(f"cannot be written: {error.strerror}") from error


@contextmanager
def replacing(path: Path, within: Path | None = None) -> Iterator[Path]:
    """Yield a scratch file that then takes the place and metadata of ``path``."""
    target = destination(path, within)
    with _naming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        with _scratch_for(target) as scratch:
            yield scratch


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Keep other runs from changing ``path``. A thread may take the lock again.

    A work tree has one lock, in its git folder; all other files share the cache's.
    """
    import filelock

    top = git_top(Path(os.path.realpath(path)).parent)
    folders = [*([Repository(top).folders[0]] if top else []), cache_folder()]
    with ExitStack() as stack:
        for folder in folders:
            lock = filelock.FileLock(folder / "filesum.lock", is_singleton=True)
            try:
                stack.enter_context(lock.acquire(LOCK_SECONDS, poll_interval=0.01))
                break
            except filelock.Timeout as error:
                raise _NamedError(
                    f"{shown(path)} is being written by another run of filesum, "
                    f"for over {LOCK_SECONDS} seconds. Try again when it has ended."
                ) from error
            except (OSError, NotImplementedError):
                continue  # Read-only, or a file system without locks.
        yield


def require_writable(path: Path, advice: str = ", or add it to `exclude`") -> None:
    """Refuse a file that is read-only, even for root, or that we cannot replace."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise RefusedError("not a regular file")
    if not status.st_mode & (stat.S_IWUSR | stat.S_IWGRP) or not os.access(
        path, os.W_OK
    ):
        raise RefusedError(f"read-only; make it writable{advice}")
    if not os.access(path.parent, os.W_OK):
        raise RefusedError("its folder is read-only, so it cannot be replaced safely")
    if status.st_nlink > 1:
        raise RefusedError("it has other hard links, which replacing it would break")


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    scratch = path.with_name(f".filesum-{os.urandom(6).hex()}.tmp")
    unfinished.add(scratch)
    try:
        exists = path.exists()
        scratch.touch(0o600 if exists else 0o666, exist_ok=False)
        if exists:
            metadata.begin_as(path, scratch)
        yield scratch
        with scratch.open("rb+") as handle:
            os.fsync(handle.fileno())
        if path.exists():
            metadata.carry_over(path, scratch)
        scratch.replace(path)
    finally:
        with suppress(OSError):
            scratch.unlink()
        unfinished.discard(scratch)


@contextmanager
def _naming(path: Path, verb: str = "written") -> Iterator[None]:
    """Make any failure a refusal that names the user's file, not the scratch file."""
    try:
        yield
    except _NamedError:
        raise
    except (OSError, RefusedError) as error:
        cause = getattr(error, "strerror", None) or error
        if getattr(error, "errno", None) == errno.ELOOP:
            cause = "its symbolic links form a loop"
        raise _NamedError(f"{shown(path)} cannot be {verb}: {cause}.") from error


def _regular(path: Path) -> bool:
    """Say whether a regular file is there, and refuse anything else that is."""
    try:
        mode = path.stat().st_mode
    except FileNotFoundError:
        return False
    if not stat.S_ISREG(mode):
        raise RefusedError("it is not a regular file")
    return True


def _require_inside(path: Path, within: Path | None) -> None:
    """Refuse a link that a repository could have brought, unless it stays inside."""
    for link in filter(os.path.islink, (path, *path.parents)):
        folder = Path(os.path.realpath(link.parent))
        repository = git_top(folder)
        top = repository or (within and Path(os.path.realpath(within)))
        if not top or not folder.is_relative_to(top):
            continue
        target = Path(os.path.realpath(link))
        if target.is_relative_to(top) and not _enters_git(path, top):
            continue
        inner = (folder / link.name).relative_to(top).as_posix()
        if not repository or not Repository(top).ignored_among([inner]):
            raise RefusedError(
                f"the link {inner} leads out of the project's files, to {target}. "
                "If that is meant, name the real path"
            )


def _enters_git(path: Path, top: Path) -> bool:
    inner = os.path.realpath(path).removeprefix(str(top))
    return ".git" in Path(inner.lower()).parts
