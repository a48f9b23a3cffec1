"""Where the cache lies, how large it may grow, and how it is emptied."""

import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from filesum.errors import FilesumError

DATABASE = "cache.sqlite3"
# Nothing else in the folder is counted or deleted: a user may have named any folder.
PLACES = "filesum-stores"
DEFAULT_LIMIT = "2G"
_UNITS = {"": 1, "k": 10**3, "m": 10**6, "g": 10**9, "t": 10**12}
_KEPT = 0.8  # Of the limit, after making room, so that the next run need not.

used_places: set[Path] = set()  # By this process, which therefore never evicts them.


def cache_folder() -> Path:
    """Return the folder of the cache, which may not exist yet."""
    if named := os.environ.get("FILESUM_CACHE_DIR"):
        return Path(named)
    # The usual answer, without an import that is a tenth of a short run.
    is_usual = sys.platform == "linux" and "XDG_CACHE_HOME" not in os.environ
    if is_usual and (home := os.environ.get("HOME")):
        return Path(home, ".cache", "filesum")
    import platformdirs

    return Path(platformdirs.user_cache_dir("filesum"))


def cache_place(name: str) -> Path:
    """Return the path for a file or folder in the cache, and mark it as just used."""
    place = cache_folder() / PLACES / name
    used_places.add(place)
    with suppress(OSError):
        place.parent.mkdir(parents=True, exist_ok=True)
        os.utime(place)
    return place


def limit() -> int:
    """Return the most bytes that the cache may keep."""
    text = os.environ.get("FILESUM_CACHE_LIMIT") or DEFAULT_LIMIT
    pattern = r"(\d{1,15}(?:\.\d+)?) ?([kmgt]?)(?:i?b)?"
    if not (found := re.fullmatch(pattern, text.strip().lower())):
        raise FilesumError(
            f"FILESUM_CACHE_LIMIT is {text!r}, but must be a size such as 500M or 2G."
        )
    return int(float(found[1]) * _UNITS[found[2]])


def size() -> int:
    """Return the bytes that the cache holds."""
    return sum(map(_size, _owned()))


def make_room(most: int) -> int:
    """Evict places if the cache is too large. Return what the database must free."""
    places = {place: _size(place) for place in _places()}
    database = _size(cache_folder() / DATABASE)
    if database + sum(places.values()) <= most:
        return 0
    room = int(most * _KEPT)
    for place in sorted(places.keys() - used_places, key=_last_used):
        # The database is entitled to half of the room.
        if sum(places.values()) > room - min(database, room // 2):
            with suppress(OSError):
                _remove(place)
                del places[place]
    return database - max(room - sum(places.values()), room // 2)


def clean() -> int:
    """Delete all that the cache holds, and return how many bytes that was."""
    freed = size()
    for path in _owned():
        with suppress(FileNotFoundError):
            _remove(path)
    return freed


def _owned() -> list[Path]:
    names = (DATABASE, f"{DATABASE}-journal", PLACES)
    return [p for name in names if os.path.lexists(p := cache_folder() / name)]


def _places() -> list[Path]:
    with suppress(OSError):
        if not (folder := cache_folder() / PLACES).is_symlink():
            return [*folder.iterdir()]
    return []


def _last_used(place: Path) -> float:
    with suppress(OSError):
        return place.lstat().st_mtime
    return 0


def _size(path: Path) -> int:
    with suppress(OSError):
        if path.is_dir() and not path.is_symlink():
            return sum(map(_size, path.iterdir()))
        return path.lstat().st_size
    return 0


def _remove(path: Path) -> None:
    import shutil

    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink()
