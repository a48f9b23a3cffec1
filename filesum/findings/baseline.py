"""The file in which ``filesum accept`` records findings that are fine as they are."""

import json
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filesum import rules
from filesum.errors import FilesumError
from filesum.project import atomic

FILE_NAME = ".filesum-baseline.jsonl"
FORMAT = 1


@dataclass(frozen=True, order=True)
class Entry:
    """One accepted finding. Stale and dangling ones hold for one wording only."""

    path: str
    rule: str
    docstring: str = ""  # The hash of its wording.
    names: tuple[str, ...] = ()  # Stale: the public definitions. Dangling: the lost.


class Baseline:
    """A project's accepted findings: one JSON object a line, sorted."""

    def __init__(self, top: Path) -> None:
        self.path = top / FILE_NAME
        self.entries = _read(self.path)
        self._index: dict[tuple[str, str], list[Entry]] = {}
        for entry in self.entries:
            key = entry.rule, entry.docstring or entry.path
            self._index.setdefault(key, []).append(entry)

    def matching(self, current: Entry) -> list[Entry]:
        """Return the entries for this file, or for the one that it is a rename of."""
        return [
            entry
            for entry in self._index.get(
                (current.rule, current.docstring or current.path), []
            )
            if entry.path == current.path or self.is_orphan(entry)
        ]

    def is_orphan(self, entry: Entry) -> bool:
        """Say whether the entry's file is gone."""
        return not os.path.lexists(self.path.parent / entry.path)

    def write(self, entries: set[Entry]) -> None:
        """Replace the entries. With none, no file is begun."""
        if entries != self.entries:
            rows = [{k: v for k, v in vars(e).items() if v} for e in sorted(entries)]
            lines = [json.dumps(row) + "\n" for row in [{"format": FORMAT}, *rows]]
            atomic.write(self.path, "".join(lines).encode())


def _read(path: Path) -> set[Entry]:
    if not path.exists():
        return set()
    entries = set()
    for number, line in enumerate(path.read_bytes().splitlines(), 1):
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
            case {"path": str(file), "rule": str(rule)} if (
                rule in rules.CODES and isinstance(names := row.get("names", []), list)
            ):
                wording = str(row.get("docstring", ""))
                entries.add(Entry(file, rule, wording, tuple(map(str, names))))
            case _:
                raise FilesumError(
                    f"{path}: line {number} is not an entry in UTF-8 JSON. After a "
                    "merge conflict, keep both sides' lines and delete the markers."
                )
    return entries
