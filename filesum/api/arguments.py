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


def files_of(
    paths: Paths, observer: Observer, tracked_only: bool = False, **flags: Any
) -> list[File]:
    """Return the files that the paths stand for. The flags are those of `Configs`."""
    named = (
        [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]
    )
    if absent := [path for path in named if not os.path.lexists(path)]:
        raise FilesumError(f"{absent[0]} does not exist.")
    return discover(named, Configs(**flags), observer.note, tracked_only)
