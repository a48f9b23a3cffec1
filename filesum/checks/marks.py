"""Tell without git whether the files that an answer rests on have changed."""

import os
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from filesum.errors import RefusedError
from filesum.project import loading
from filesum.project.cache import digest


class Marks:
    """A mark is whether a path exists, or a hash of a file's lines that hold a word."""

    def __init__(self, top: Path) -> None:
        self._top = top
        self.of = cache(self._mark)

    def taken(self, watched: set[tuple[str, str]]) -> list[list[str]]:
        """Return each path and word with its present mark."""
        return [[path, word, self.of(path, word)] for path, word in sorted(watched)]

    def hold(self, taken: list[list[str]], but: str = "") -> bool:
        """Say whether every mark is as it was, but for those of one file."""
        return all(p == but or self.of(p, word) == mark for p, word, mark in taken)

    def _mark(self, path: str, word: str) -> str:
        if not word:
            return "there" * os.path.lexists(self._top / path)
        try:
            data, lines = loading.read(self._top / path), []
        except RefusedError:
            return ""
        if not word.isascii():  # The encoding is unknown, so any change may matter.
            return digest(data)
        end, wanted = 0, word.encode()
        while (at := data.find(wanted, end)) >= 0:
            start, end = (
                data.rfind(b"\n", 0, at) + 1,
                data.find(b"\n", at) + 1 or len(data),
            )
            lines.append(data[start:end])
        return digest(b"".join(lines))[:12]


def may_gain_heir(losses: Mapping[str, Any]) -> bool:
    """Say whether a new file, which no mark can watch, may yet explain a loss."""
    return any(not (loss["broken_in"] or loss["became"]) for loss in losses.values())
