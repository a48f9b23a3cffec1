"""Run git in a work tree, safely, and turn its failures into one error."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, cast

if TYPE_CHECKING:
    from subprocess import Popen

LEAST_VERSION = (2, 31)  # For `log --diff-merges=first-parent`.


class GitUnavailableError(Exception):
    """Git is missing, or it cannot answer for this repository."""


class Git:
    """Git's commands, for the work tree at ``top``."""

    def __init__(self, top: Path) -> None:
        self.top = top
        self.warnings: list[str] = []  # What the last `run` said while it succeeded.
        self._reader: Popen[bytes] | None = None

    def run(self, *arguments: str, given: str = "") -> str:
        """Return what a command prints, with ``given`` as its input."""
        with self._start(arguments) as process:
            output, said = process.communicate(os.fsencode(given))
        if process.returncode:
            raise _failure(said)
        self.warnings = os.fsdecode(said).splitlines()
        return os.fsdecode(output)

    def fields(self, *arguments: str) -> Iterator[str]:
        """Yield a command's NUL-separated output, reading only on demand."""
        import tempfile

        # A pipe that nobody reads would block a git that has much to warn of.
        with tempfile.TemporaryFile() as said, self._stream(arguments, said) as process:
            rest, output = b"", cast("IO[bytes]", process.stdout)
            while chunk := os.read(output.fileno(), 1 << 16):
                *whole, rest = (rest + chunk).split(b"\0")
                yield from map(os.fsdecode, whole)
            if process.wait():
                said.seek(0)
                raise _failure(said.read())
            if rest.strip():
                yield os.fsdecode(rest)

    def blob(self, blob_id: str) -> bytes:
        """Return a file's content, through one long-lived ``cat-file``."""
        import subprocess

        if not self._reader:
            self._reader = self._start(("cat-file", "--batch"), subprocess.DEVNULL)
        asked = cast("IO[bytes]", self._reader.stdin)
        answer = cast("IO[bytes]", self._reader.stdout)
        try:
            asked.write(os.fsencode(blob_id) + b"\n")
            asked.flush()
            size = int(answer.readline().rpartition(b" ")[2])
            if len(data := answer.read(size)) == size and answer.read(1):
                return data
        except (ValueError, OSError):
            pass
        self.close()
        raise GitUnavailableError("old versions of files are not in this clone")

    def require_version(self) -> None:
        """Refuse a git that is too old to give the history as we read it."""
        if self._version and self._version < LEAST_VERSION:
            have, need = (".".join(map(str, v)) for v in (self._version, LEAST_VERSION))
            raise GitUnavailableError(
                f"git {have} is too old; install git {need} or later"
            )

    def close(self) -> None:
        """End the long-lived process."""
        reader, self._reader = self._reader, None
        if reader:
            with suppress(OSError), reader:
                reader.kill()

    def __del__(self) -> None:
        self.close()

    @cached_property
    def folders(self) -> tuple[Path, Path]:
        """This work tree's git folder, and the one that all work trees share."""
        named = text_of(self.top / ".git").removeprefix("gitdir: ")
        own = self.top / (named or ".git")
        return own, own / text_of(own / "commondir")

    @cached_property
    def _version(self) -> tuple[int, ...]:
        found = re.search(r"(\d+)\.(\d+)", self.run("version"))
        return tuple(map(int, found.groups())) if found else ()

    @cached_property
    def _environment(self) -> dict[str, str]:
        # Git sets these for hooks, where they aim at the committing repository.
        own, common = self.folders
        places = {"GIT_DIR": own, "GIT_INDEX_FILE": own / "index"}
        places |= {"GIT_COMMON_DIR": common, "GIT_WORK_TREE": self.top}
        # `git commit -a` and `git commit FILE` stage into an index of their own.
        index = Path(os.path.realpath(os.environ.get("GIT_INDEX_FILE", "")))
        if index.parent == Path(os.path.realpath(own)) and index.is_file():
            places["GIT_INDEX_FILE"] = index
        aimed = {key: str(place) for key, place in places.items() if key in os.environ}
        return {
            **os.environ,
            **aimed,
            "GIT_NO_LAZY_FETCH": "1",
            "GIT_OPTIONAL_LOCKS": "0",
            "GIT_LITERAL_PATHSPECS": "0",
            "LC_ALL": "C",
        }

    @contextmanager
    def _stream(
        self, arguments: tuple[str, ...], said: IO[bytes]
    ) -> Iterator["Popen[bytes]"]:
        with self._start(arguments, said) as process:
            try:
                yield process
            finally:
                process.kill()

    def _start(
        self, arguments: tuple[str, ...], said: IO[bytes] | int | None = None
    ) -> "Popen[bytes]":
        import subprocess

        try:
            return subprocess.Popen(
                # Start no program that the repository names.
                [_program(), "-c", "core.fsmonitor=", *arguments],
                cwd=self.top,
                env=self._environment,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE if said is None else said,
            )
        except FileNotFoundError as error:
            raise GitUnavailableError("git is not installed") from error
        except OSError as error:
            raise GitUnavailableError(f"git cannot start: {error.strerror}") from error


def text_of(path: Path) -> str:
    """Return one of git's own small files, or nothing."""
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""


def _program() -> str:
    """Windows would look first in the working folder, among the files that we read."""
    if os.name != "nt":
        return "git"
    for folder in map(Path, os.get_exec_path()):
        if folder.is_absolute() and (folder / "git.exe").is_file():
            return str(folder / "git.exe")
    raise FileNotFoundError


def _failure(said: bytes) -> GitUnavailableError:
    lines = os.fsdecode(said).splitlines()
    fatal = (line for line in lines if line.startswith(("fatal:", "error:")))
    return GitUnavailableError(next(fatal, lines[0] if lines else ""))
