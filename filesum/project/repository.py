"""Ask git about a work tree. GitPython is imported on the first question."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from filesum.languages import SUFFIXES

_NO_BLOB = frozenset("0")


class GitUnavailableError(Exception):
    """Git is missing, or it cannot answer for this repository."""


@dataclass(frozen=True)
class Commit:
    """A commit's source files: path to (blob before, blob after); "" is no file."""

    id: str
    changes: dict[str, tuple[str, str]]

    def deleted(self) -> dict[str, str]:
        """Return the last blob of each file that the commit deletes."""
        return {path: old for path, (old, new) in self.changes.items() if not new}


class Repository:
    """One work tree. Paths are POSIX and relative to ``top``."""

    def __init__(self, top: Path) -> None:
        self.top = top

    def source_files(self, folder: Path) -> list[str]:
        """Return the tracked and new files under ``folder`` that are not ignored."""
        under = f":(literal){folder.relative_to(self.top).as_posix()}"
        listed = self._run("ls-files", "-z", "-co", "--exclude-standard", "--", under)
        return sorted({path for path in listed.split("\0") if path.endswith(SUFFIXES)})

    def committed_files(self) -> dict[str, str]:
        """Return the blob of each source file in HEAD."""
        entries = self._run("ls-tree", "-rz", "HEAD").split("\0")
        pairs = (entry.split("\t", 1) for entry in entries if entry.endswith(SUFFIXES))
        return {path: about.split()[2] for about, path in pairs if " blob " in about}

    def head(self) -> str:
        """Return the id of HEAD."""
        try:
            return self._run("rev-parse", "--verify", "--quiet", "HEAD").strip()
        except GitUnavailableError as error:
            raise GitUnavailableError(str(error) or "there is no commit yet") from error

    def blob(self, blob_id: str) -> bytes:
        """Return a file's content, through one long-lived ``cat-file``."""
        with _translated():
            return bytes(self._git.get_object_data(blob_id)[3])

    def log(self) -> Iterator[Commit]:
        """Yield HEAD's first-parent history, newest first, reading only on demand."""
        with _translated():
            process = self._git.log(
                "--first-parent",
                "--diff-merges=first-parent",
                "--root",
                "--raw",
                "-z",
                "--format=%H",
                "--no-abbrev",
                "--no-renames",
                "--no-color",
                "--no-show-signature",
                "HEAD",
                "--",
                as_process=True,
            )
            commit = None
            fields = _fields(process.stdout)
            for field in fields:
                if not field.lstrip().startswith(":"):
                    if commit:
                        yield commit
                    commit = Commit(field.strip(), {})
                elif (path := next(fields)).endswith(SUFFIXES) and commit:
                    old, new = (
                        "" if {*b} == _NO_BLOB else b for b in field.split()[2:4]
                    )
                    commit.changes[path] = old, new
            process.wait()
            if commit:
                yield commit

    def stamp(self) -> str:
        """Return a text that changes when HEAD does, without starting git."""
        own, common = self._folders
        head = _text(own / "HEAD")
        parts = [head, _text(common / head.removeprefix("ref: "))]
        for path in (
            common / "packed-refs",
            common / "reftable/tables.list",
            own / "reftable/tables.list",
        ):
            with suppress(OSError):
                status = path.stat()
                parts.append(f"{status.st_mtime_ns} {status.st_ino} {status.st_size}")
        return "\n".join(parts)

    def boundary(self) -> str:
        """Return the commits at which a shallow history ends."""
        return _text(self._folders[1] / "shallow")

    def close(self) -> None:
        """End the long-lived processes."""
        if "_git" in vars(self):
            self._git.clear_cache()

    @cached_property
    def _folders(self) -> tuple[Path, Path]:
        """This work tree's git folder, and the one that all work trees share."""
        own = self.top / (_text(self.top / ".git").removeprefix("gitdir: ") or ".git")
        return own, own / _text(own / "commondir")

    @cached_property
    def _git(self) -> Any:
        try:
            from git import Git
        except ImportError as error:  # GitPython's way to say so.
            raise GitUnavailableError("git is not installed") from error
        git = Git(self.top)  # What `Repo.git` is, without parsing any of git's files.
        # Start no program that the repository names, and fetch nothing.
        git.set_persistent_git_options(c="core.fsmonitor=false")
        git.update_environment(GIT_NO_LAZY_FETCH="1", GIT_LITERAL_PATHSPECS="0")
        # Git sets these for hooks, where they aim at the committing repository.
        own, common = self._folders
        places = {"GIT_DIR": own, "GIT_INDEX_FILE": own / "index"}
        places |= {"GIT_COMMON_DIR": common, "GIT_WORK_TREE": self.top}
        git.update_environment(**{k: str(places[k]) for k in places if k in os.environ})
        return git

    def _run(self, command: str, *arguments: str) -> str:
        method = getattr(self._git, command.replace("-", "_"))
        with _translated():
            return os.fsdecode(method(*arguments, stdout_as_string=False))


@contextmanager
def _translated() -> Iterator[None]:
    try:
        yield
    except (ValueError, BrokenPipeError) as error:  # How `cat-file` fails.
        raise GitUnavailableError(
            "old versions of files are not in this clone"
        ) from error
    except Exception as error:
        if not type(error).__module__.startswith("git."):
            raise
        said = str(getattr(error, "stderr", "")).partition("stderr: '")[2]
        raise GitUnavailableError(said.partition("\n")[0].rstrip("'")) from error


def _fields(stream: Any) -> Iterator[str]:
    rest = b""
    while chunk := stream.read1():
        *whole, rest = (rest + chunk).split(b"\0")
        yield from map(os.fsdecode, whole)


def _text(path: Path) -> str:
    try:
        return os.fsdecode(path.read_bytes()).strip()
    except OSError:
        return ""
