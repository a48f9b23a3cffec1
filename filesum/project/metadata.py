"""Give a new file the owner, mode, ACL and extended attributes of an old one."""

import errno
import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from filesum.errors import RefusedError

# The kernel derives these from the content, or drops them at any write.
_DERIVED = frozenset({"security.ima", "security.evm", "security.capability"})


def begin_as(old: Path, new: Path) -> None:
    """Hand on, before ``new`` is filled, what Python has no call for on macOS."""
    if sys.platform == "darwin":
        import subprocess

        copy = subprocess.run(["/bin/cp", "-p", old, new], capture_output=True)
        if copy.returncode:
            raise RefusedError("its ACL or extended attributes cannot be kept")
        new.write_bytes(b"")


def carry_over(old: Path, new: Path) -> None:
    """Copy the metadata, or refuse if an ACL or attribute would be lost."""
    status = old.stat()
    if hasattr(os, "chown"):
        # Only root gives a file away (EPERM), and in a rootless container not to
        # an id that has no mapping (EINVAL). Either half may work alone.
        for owner, group in ((-1, status.st_gid), (status.st_uid, -1)):
            with suppress(OSError):
                os.chown(new, owner, group)
    wanted, present = _attributes(old), _attributes(new)
    for name in sorted(wanted.keys() | present.keys()):
        try:
            if name not in wanted:  # As an ACL inherited from the folder.
                if not name.startswith("security."):
                    os.removexattr(new, name)
            elif wanted[name] != present.get(name):
                os.setxattr(new, name, wanted[name])
        except OSError as error:
            raise RefusedError(
                f"its extended attribute {name} cannot be kept: {error.strerror}"
            ) from error
    if (mode := stat.S_IMODE(status.st_mode)) != stat.S_IMODE(new.stat().st_mode):
        new.chmod(mode)


def _attributes(path: Path) -> dict[str, bytes]:
    if not hasattr(os, "listxattr"):
        return {}
    try:
        names = set(os.listxattr(path)) - _DERIVED
    except OSError as error:
        if error.errno in (errno.ENOTSUP, errno.ENOSYS, errno.EINVAL):
            return {}
        raise
    return {name: os.getxattr(path, name) for name in names}
