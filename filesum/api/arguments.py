"""The arguments that all the functions take: paths, settings and an observer."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from filesum.errors import FilesumError
from filesum.project.config import Configs
from filesum.project.discovery import File, discover
from filesum.project.observer import Observer

Location = str | os.PathLike[str]
Paths = Location | Iterable[Location]
SILENT = Observer()


def as_paths(paths: Paths) -> list[Path]:
    """Return one path or several as a list, which can be read more than once."""
    return (
        [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]
    )


def files_of(
    paths: Paths,
    observer: Observer,
    tracked_only: bool = False,
    writes: bool = False,
    **flags: Any,
) -> list[File]:
    """Return the files that the paths stand for. The flags are those of `Configs`.

    A caller that ``writes`` them is refused a folder that a link puts outside.
    """
    named = as_paths(paths)
    if absent := [path for path in named if not os.path.lexists(path)]:
        raise FilesumError(f"{absent[0]} does not exist.")
    if writes:
        from filesum.project.atomic import require_inside

        for folder in {path if path.is_dir() else path.parent for path in named}:
            require_inside(folder)
    return discover(named, Configs(**flags), observer.note, tracked_only)
