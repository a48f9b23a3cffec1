"""Match paths against the glob patterns of ``exclude`` and ``per-file-ignores``."""

import os
import re
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import takewhile
from pathlib import Path

from filesum.errors import FilesumError


class Patterns:
    """Match as .gitignore does, but with no comments, negation or escapes."""

    def __init__(self, patterns: Sequence[str], base: Path, setting: str) -> None:
        globs = [pattern.replace("\\", "/").rstrip("/") for pattern in patterns]
        self._base, self._setting = _slashed(base).rstrip("/") + "/", setting
        globs = [
            f"/{glob.removeprefix(self._base)}" if glob.startswith(self._base) else glob
            for glob in globs
        ]
        self._globs = [re.sub(r"^\./", "/", glob) for glob in globs]
        # A path that holds no pattern's longest plain part needs no closer look,
        # which spares most runs the import of pathspec.
        self._clues = [
            max(re.split(r"[*?/\s]", glob.partition("[")[0]), key=len)
            for glob in self._globs
        ]

    def match(self, path: Path) -> bool:
        """Say whether a pattern matches the path, or a folder above it."""
        text = _slashed(path)
        if text.startswith(self._base):
            text = text.removeprefix(self._base)
        else:  # Only a pattern that matches anywhere can match here.
            pairs = zip(text.split("/"), self._base.split("/"), strict=False)
            shared = len([*takewhile(lambda pair: pair[0] == pair[1], pairs)])
            text = "../" + "/".join(text.split("/")[shared:])
        if text == "../" or not any(map(text.__contains__, self._clues)):
            return False
        parts = text.split("/")
        ends = range(2 if parts[0] == ".." else 1, len(parts) + 1)
        return any(self._matcher("/".join(parts[:end])) for end in ends)

    @cached_property
    def _matcher(self) -> Callable[[str], bool]:
        from pathspec import GitIgnoreSpec

        lines = [re.sub(r"^(?=[!#])", r"\\", glob) for glob in self._globs]
        try:
            return GitIgnoreSpec.from_lines(lines).match_file
        except (ValueError, re.error) as error:
            message = f"`{self._setting}` has a broken pattern: {error}."
            raise FilesumError(message) from error


def _slashed(path: Path) -> str:
    return str(path).replace(os.sep, "/")
