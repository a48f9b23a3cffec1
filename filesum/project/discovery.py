"""Decide which files a command looks at."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from filesum.languages import LANGUAGES, SUFFIXES
from filesum.project.config import Config, Configs, git_top, project_top
from filesum.project.repository import GitUnavailableError, Repository


@dataclass(frozen=True)
class File:
    """A source file, with its settings and the top folder of its project."""

    path: Path  # Absolute. Only its last part can be a symlink.
    config: Config
    top: Path
    skipped: str = ""  # Why a file is left out, when the user should hear of it.

    @property
    def relative(self) -> str:
        """The POSIX path within the project."""
        return self.path.as_posix().removeprefix(self.top.as_posix()).lstrip("/")


def discover(
    paths: Sequence[Path],
    configs: Configs | None = None,
    warn: Callable[[str], None] = lambda message: None,
) -> list[File]:
    """Return the files that ``paths`` name or hold, sorted, each once."""
    finder = _Finder(configs or Configs(), warn)
    found: dict[Path, File] = {}
    for path in paths or [Path()]:
        if path.is_dir():
            found |= {file.path: file for file in finder.under(path.resolve())}
        else:
            file = finder.named(path.parent.resolve() / path.name)
            found.setdefault(file.path, file)
    return sorted(found.values(), key=lambda file: file.path.parts)


def beside(folder: Path) -> list[Path]:
    """Return a folder's own source files. An excluded one still shows its voice."""
    named = (path for suffix in SUFFIXES for path in folder.glob(f"*{suffix}"))
    return [path for path in named if not path.is_symlink()]


class _Finder:
    def __init__(self, configs: Configs, warn: Callable[[str], None]) -> None:
        self.configs, self.warn = configs, warn
        self.top_of = cache(project_top)
        self.closed = cache(self._closed_folder)

    def under(self, start: Path) -> Iterator[File]:
        for path in self._candidates(start):
            folder = path.parent
            if not self.closed(folder, start) and os.path.lexists(path):
                config = self.configs.of(folder)
                if not config.excludes(path):
                    yield _file(path, config, self.top_of(folder) or start)

    def named(self, path: Path) -> File:
        """Hooks name every changed file, so the folder rules hold here too."""
        here, top = Path.cwd(), self.top_of(path.parent)
        top = top or (here if path.is_relative_to(here) else path.parent)
        start = here if path.is_relative_to(here) and here.is_relative_to(top) else top
        if closed := self.closed(path.parent, start):
            reason = f"inside {closed.name}/, a folder that filesum does not enter"
            return File(path, self.configs.of(closed.parent), top, reason)
        config = self.configs.of(path.parent)
        if config.excludes(path):
            return File(path, config, top, "matches `exclude`")
        if not any(language.claims(path) for language in LANGUAGES):
            return File(path, config, top, "not a Python source file")
        return _file(path, config, top)

    def _candidates(self, start: Path) -> Iterator[Path]:
        if top := git_top(start):
            try:
                yield from (top / path for path in Repository(top).source_files(start))
                return
            except GitUnavailableError as error:
                self.warn(f"ignore files are not applied in {top}: {error}")

        def unreadable(error: OSError) -> None:
            self.warn(f"cannot list {error.filename}: {error.strerror}")

        for name, folders, files in os.walk(start, onerror=unreadable):
            folder = Path(name)
            if folder != start and ".git" in folders:  # A clone within a plain folder.
                yield from self._candidates(folder)
                folders.clear()
                continue
            folders[:] = [f for f in folders if not self.closed(folder / f, start)]
            yield from (folder / file for file in files if file.endswith(SUFFIXES))

    def _closed_folder(self, folder: Path, start: Path) -> Path | None:
        """Return the outermost folder below ``start`` that is not to be entered."""
        if folder == start or folder == folder.parent:
            return None
        if outer := self.closed(folder.parent, start):
            return outer
        config = self.configs.of(folder.parent)
        is_closed = (
            config.skips(folder.name)
            or config.excludes(folder)
            or os.path.isfile(folder / "pyvenv.cfg")  # noqa: PTH113
            or os.path.isdir(folder / "conda-meta")  # noqa: PTH112
            or os.path.isfile(folder / ".git")  # noqa: PTH113 (A submodule.)
        )
        return folder if is_closed else None


def _file(path: Path, config: Config, top: Path) -> File:
    reason = "symlink" if os.path.islink(path) else ""  # noqa: PTH114
    return File(path, config, top, reason)
