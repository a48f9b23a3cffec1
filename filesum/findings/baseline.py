"""The file in which ``filesum accept`` records findings that are fine as they are."""

import json
import os
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from filesum import rules
from filesum.errors import FilesumError
from filesum.project.discovery import not_checked_out
from filesum.project.repository import GitUnavailableError, Repository

FILE_NAME = ".filesum-baseline.jsonl"
FORMAT = 1
CLONE = "clone"  # In place of a rule, on an accepted group of clones.


class Entry(NamedTuple):
    """One accepted finding. One with a ``docstring`` holds for that wording only."""

    path: str
    rule: str
    docstring: str = ""  # The hash of its wording.
    names: tuple[str, ...] = ()  # What was accepted, in the rule's own terms.


class Baseline:
    """A project's accepted findings: one JSON object a line, sorted."""

    def __init__(self, top: Path) -> None:
        self.top, self.path = top, top / FILE_NAME
        self._data = self._stored()
        self.entries = _parsed(self._data, self.path)
        self._by_path: dict[tuple[str, str, str], list[Entry]] = {}
        for entry in self.entries:
            key = entry.rule, entry.docstring, entry.path
            self._by_path.setdefault(key, []).append(entry)

    def matching(self, current: Entry) -> list[Entry]:
        """Return the entries for this file, or for the one that it is a rename of."""
        own = self._by_path.get((current.rule, current.docstring, current.path), [])
        if not current.docstring:
            return own
        return own + self._orphans.get((current.rule, current.docstring), [])

    def is_gone(self, path: str) -> bool:
        """Say whether a file was deleted, and is not merely out of our sight."""
        try:
            (self.top / path).lstat()
        except (FileNotFoundError, NotADirectoryError, ValueError):
            return path not in self._not_checked_out
        except OSError:
            pass  # Its folder is unreadable.
        return False

    def write(self, entries: set[Entry]) -> None:
        """Replace the entries. With none, no file is begun."""
        from filesum.project import atomic

        if entries == self.entries:
            return
        if self.path.is_symlink() and not self._data.strip():
            raise FilesumError(
                f"{self.path} is a link to a file that is no baseline. Remove it."
            )
        rows = [{k: v for k, v in e._asdict().items() if v} for e in sorted(entries)]
        lines = [json.dumps(row) + "\n" for row in [{"format": FORMAT}, *rows]]
        atomic.write(self.path, "".join(lines).encode(), within=self.top)

    def _stored(self) -> bytes:
        if self.path.is_file():
            return self.path.read_bytes()
        if self.path.exists():
            raise FilesumError(f"{self.path} is not a regular file. Remove it.")
        # A sparse checkout can leave out the baseline itself.
        repository = Repository(self.top)
        is_sparse = (repository.folders[0] / "info/sparse-checkout").exists()
        if is_sparse and FILE_NAME in self._not_checked_out:
            with suppress(GitUnavailableError):
                return os.fsencode(repository.run("cat-file", "blob", f":{FILE_NAME}"))
            raise FilesumError(
                f"{self.path} is not in this sparse checkout. Run "
                f"`git sparse-checkout add /{FILE_NAME}`."
            )
        return b""

    @cached_property
    def _orphans(self) -> dict[tuple[str, str], list[Entry]]:
        found: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            if entry.docstring and self.is_gone(entry.path):
                found.setdefault((entry.rule, entry.docstring), []).append(entry)
        return found

    @cached_property
    def _not_checked_out(self) -> Collection[str]:
        return not_checked_out(self.top)


def update(top: Path, change: Callable[[Baseline], set[Entry]]) -> None:
    """Replace the entries with what ``change`` makes of the present ones."""
    from filesum.project import atomic

    with atomic.locked(top / FILE_NAME):  # Another run may be accepting other files.
        baseline = Baseline(top)
        baseline.write(change(baseline))


def record(
    top: Path,
    found: set[Entry],
    judged: Mapping[Path, Collection[str]],
    folders: Sequence[Path],
) -> None:
    """Record findings, in place of the entries of the files and rules just judged.

    Entries of deleted files go only when they were under one of ``folders``.
    """

    def change(baseline: Baseline) -> set[Entry]:
        def is_kept(entry: Entry) -> bool:
            path = top / entry.path
            return entry.rule == CLONE or not (
                entry.rule in judged.get(path, ())
                or (
                    any(map(path.is_relative_to, folders))
                    and baseline.is_gone(entry.path)
                )
            )

        return {*filter(is_kept, baseline.entries), *found}

    update(top, change)


def _parsed(data: bytes, path: Path) -> set[Entry]:
    entries = set()
    for number, line in enumerate(data.splitlines(), 1):
        row: Any
        try:
            row = json.loads(line) if line.strip() else {"format": FORMAT}
        except (ValueError, RecursionError):
            row = None
        match row:
            case {"format": version} if version != FORMAT:
                raise FilesumError(
                    f"{path} has format {version!r}, and this filesum reads format "
                    f"{FORMAT}. Upgrade filesum."
                )
            case {"format": _}:
                pass
            case {"rule": str(rule)} if rule != CLONE and rule not in rules.CODES:
                raise FilesumError(
                    f"{path}: line {number} is not an entry of a rule that this "
                    f"filesum has: {rule!r}. Upgrade filesum, or delete the line."
                )
            case {"path": str(file), "rule": str(rule)} if isinstance(
                names := row.get("names", []), list
            ):
                wording = str(row.get("docstring", ""))
                entries.add(Entry(file, rule, wording, tuple(map(str, names))))
            case _:
                raise FilesumError(
                    f"{path}: line {number} is not an entry in UTF-8 JSON. After a "
                    "merge conflict, keep both sides' lines and delete the markers."
                )
    return entries
