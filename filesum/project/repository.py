"""Ask git about a work tree: its files, what HEAD holds, and its history."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filesum.languages import SUFFIXES
from filesum.project.git import Git, GitUnavailableError, text_of

__all__ = ["Commit", "GitUnavailableError", "Repository", "may_be_source"]

_NO_FILE = ("000000", "160000")  # The modes of nothing, and of a submodule.


class Commit(NamedTuple):
    """A commit's files: path to (blob before, blob after); "" is no file."""

    id: str
    changes: dict[str, tuple[str, str]]

    def deleted(self) -> dict[str, str]:
        """Return the last blob of each file that the commit deletes."""
        return {path: old for path, (old, new) in self.changes.items() if not new}


class Repository(Git):
    """One work tree. Paths are POSIX and relative to ``top``."""

    def source_files(self, folder: Path, tracked_only: bool = False) -> set[str]:
        """Return the tracked and new files under ``folder`` that may be source."""
        under = f":(literal){folder.relative_to(self.top).as_posix()}"
        which = ["-c"] if tracked_only else ["-co", "--exclude-standard"]
        return set(filter(may_be_source, self._listed(*which, "--", under)))

    def present_files(self) -> set[str]:
        """Return every path in the work tree as git means it, checked out or not."""
        return self._listed("-co", "--exclude-standard") - self._listed("-d")

    def absent(self) -> set[str]:
        """Return the tracked paths that a sparse checkout leaves out."""
        marked = (entry[2:] for entry in self._listed("-t") if entry[0] == "S")
        return {path for path in marked if not os.path.lexists(f"{self.top}/{path}")}

    def ignored_among(self, paths: Iterable[str]) -> set[str]:
        """Return the paths that are ignored, and not tracked."""
        asked = "".join(f"./{path}\0" for path in paths)
        try:
            listed = self.run("check-ignore", "-z", "--stdin", given=asked)
        except GitUnavailableError:  # Also how it says "none".
            return set()
        return {path.removeprefix("./") for path in listed.split("\0") if path}

    def ignores(self, path: str) -> bool:
        """Say whether an ignore file matches the path, tracked or not."""
        try:
            self.run("check-ignore", "-q", "--no-index", "--", f"./{path}")
        except (GitUnavailableError, ValueError):
            return False
        return True

    def committed_files(self) -> dict[str, str]:
        """Return the blob of each file in HEAD."""
        entries = self.run("ls-tree", "-rz", "HEAD").split("\0")
        pairs = (entry.split("\t", 1) for entry in entries if entry)
        return {path: about.split()[2] for about, path in pairs if " blob " in about}

    def head(self) -> str:
        """Return the id of HEAD."""
        self.require_version()
        try:
            return self.run("rev-parse", "--verify", "--quiet", "HEAD").strip()
        except GitUnavailableError as error:
            raise GitUnavailableError(str(error) or "there is no commit yet") from error

    def log(self) -> Iterator[Commit]:
        """Yield HEAD's first-parent history, newest first, reading only on demand."""
        self.require_version()
        fields = self.fields(
            "log",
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
        )
        commit = None
        for field in fields:
            if not field.lstrip().startswith(":"):
                if commit:
                    yield commit
                commit = Commit(field.strip(), {})
                continue
            old_mode, new_mode, old, new = field.lstrip()[1:].split()[:4]
            blobs = old * (old_mode not in _NO_FILE), new * (new_mode not in _NO_FILE)
            if (path := next(fields, "")) and commit and any(blobs):
                commit.changes[path] = blobs
        if commit:
            yield commit

    def stamp(self) -> str:
        """Return a text that changes when HEAD does, without starting git."""
        own, common = self.folders
        head = text_of(own / "HEAD")
        parts = [head, text_of(common / head.removeprefix("ref: "))]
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
        return text_of(self.folders[1] / "shallow")

    def _listed(self, *arguments: str) -> set[str]:
        return set(self.run("ls-files", "-z", *arguments).split("\0")) - {""}


def may_be_source(path: str) -> bool:
    """Say whether the path has a language's suffix, or none, as a script may."""
    return path.endswith(SUFFIXES) or path.rfind(".") < path.rfind("/") + 1 < len(path)
