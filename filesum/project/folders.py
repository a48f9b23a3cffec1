"""Find the top of a repository or project, and hand values down to subfolders."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Generic, TypeVar

T = TypeVar("T")
SETTINGS_FILES = ("filesum.toml", "pyproject.toml")  # The first wins.


def has(folder: Path, name: str) -> bool:
    """Say whether the folder holds the name. Unlike `Path.exists`, it never raises."""
    return os.access(f"{str(folder).rstrip(os.sep)}{os.sep}{name}", os.F_OK)


def git_top(folder: Path) -> Path | None:
    """Return the top of the work tree that holds ``folder``."""
    return next((f for f in (folder, *folder.parents) if has(f, ".git")), None)


def project_top(folder: Path) -> Path | None:
    """Return the work tree's top, or outside git the nearest project's."""
    if top := git_top(folder):
        return top
    above = (folder, *folder.parents)
    return next((f for f in above if any(has(f, n) for n in SETTINGS_FILES)), None)


class Inherited(Generic[T]):
    """A value that each folder derives from its parent's, once, at any depth."""

    def __init__(
        self, derive: Callable[[Path, T], T], first: T, is_top: Callable[[Path], bool]
    ) -> None:
        self._derive, self._first, self._is_top = derive, first, is_top
        self._known: dict[Path, T] = {}

    def __call__(self, folder: Path) -> T:
        """Return the folder's value."""
        below = []
        while folder not in self._known:
            below.append(folder)
            if self._is_top(folder) or (parent := folder.parent) == folder:
                value = self._first
                break
            folder = parent
        else:
            value = self._known[folder]
        for folder in reversed(below):
            self._known[folder] = value = self._derive(folder, value)
        return value
