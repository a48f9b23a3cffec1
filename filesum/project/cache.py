"""Remember results between runs. Losing the cache costs time and nothing else."""

import json
import os
import sqlite3
import sys
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import cached_property
from pathlib import Path
from typing import Any
from zlib import crc32

from filesum.project import space
from filesum.project.space import cache_folder, cache_place

__all__ = ["Cache", "Store", "cache_folder", "cache_place", "digest", "open_cache"]

_KEYS_A_QUERY = 900  # Older SQLite takes at most 999 parameters.


def digest(*parts: object) -> str:
    """Return a short hash of bytes and plain values."""
    import hashlib  # A warm run on a few files never gets here.

    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        total.update(b"%d:" % len(data) + data)
    return total.hexdigest()[:32]


class Store:
    """Bytes by key, of one kind. A value that was damaged is simply not found."""

    def __init__(self, cache: "Cache", prefix: str, seed: int) -> None:
        self._cache, self._prefix, self._seed = cache, prefix, seed

    def get_many(self, keys: Iterable[str]) -> dict[str, bytes]:
        """Return the values that are there."""
        prefix, seed = self._prefix, self._seed
        asked = {(prefix + key).encode(errors="surrogatepass"): key for key in keys}
        return {
            asked[key]: value
            for key, seal, value in self._cache.rows([*asked])
            if key in asked
            and type(value) is bytes
            and seal == crc32(value, crc32(key, seed))
        }

    def put(self, key: str, value: bytes) -> None:
        """Store a value. It reaches the disk at the cache's next flush."""
        full = (self._prefix + key).encode(errors="surrogatepass")
        self._cache.pending[full] = full, crc32(value, crc32(full, self._seed)), value


class Cache:
    """Stores of bytes, and on top of them JSON values by kind and path.

    An edited file replaces its path's entry, so those do not grow with time.
    """

    def __init__(self, database: sqlite3.Connection | None = None) -> None:
        self._database = database
        self._preloaded: dict[tuple[str, str], bytes] = {}
        self.pending: dict[bytes, tuple[bytes, int, bytes]] = {}
        self.damaged = self.grew = False

    def store(self, kind: str, version: str | None = None) -> Store:
        """Return a store. Without a ``version``, any change to filesum empties it."""
        if version is None:
            return Store(self, f"{kind}\0\0", self._program)
        return Store(self, f"{kind}\0{version}\0", 0)

    def preload(self, kind: str, paths: Iterable[Path | str]) -> None:
        """Read in bulk what `get` is about to be asked for."""
        names = [*map(str, paths)]
        found = self.store(kind).get_many(names)
        self._preloaded |= {(kind, name): found.get(name, b"") for name in names}

    def get(self, kind: str, path: Path | str, stamp: str) -> Any:
        """Return the value stored under this stamp, or None."""
        name = str(path)
        if (data := self._preloaded.pop((kind, name), None)) is None:
            data = self.store(kind).get_many([name]).get(name)
        stored, value = json.loads(data.decode()) if data else (None, None)
        return value if stored == stamp else None

    def put(self, kind: str, path: Path | str, stamp: str, value: object) -> None:
        """Store a value. It reaches the disk at the next flush."""
        self._preloaded.pop((kind, str(path)), None)
        self.store(kind).put(str(path), json.dumps([stamp, value]).encode())

    def rows(self, keys: list[bytes]) -> list[tuple[Any, Any, Any]]:
        """Return the key, seal and value of each that is stored or pending."""
        found = []
        if self._database:
            with self._guard():
                for at in range(0, len(keys), _KEYS_A_QUERY):
                    some = keys[at : at + _KEYS_A_QUERY]
                    marks = ",".join("?" * len(some))
                    query = f"SELECT key, seal, value FROM items WHERE key IN ({marks})"
                    found += self._database.execute(query, some).fetchall()
        if self.pending:
            found += [self.pending[key] for key in keys if key in self.pending]
        return found

    def flush(self) -> None:
        """Write what is new, in one transaction."""
        if self._database and self.pending:
            with self._guard(), self._database:
                self._database.execute("PRAGMA page_size = 16384")  # Fewer reads.
                self._database.execute(
                    "CREATE TABLE IF NOT EXISTS items (key PRIMARY KEY, seal, value)"
                )
                self._database.executemany(
                    "REPLACE INTO items VALUES (?, ?, ?)", self.pending.values()
                )
                self.pending.clear()
                self.grew = True

    def shrink(self, excess: int) -> None:
        """Drop the entries that were written longest ago, to free ``excess`` bytes."""
        if not self._database or excess <= 0:
            return
        with self._guard():
            query = "SELECT rowid, 2 * length(key) + length(value) FROM items"
            last = -1
            for row, size in self._database.execute(f"{query} ORDER BY 1").fetchall():
                if excess > 0:
                    last, excess = row, excess - (size or 0)
            with self._database:
                self._database.execute("DROP TABLE IF EXISTS entries")  # Of 0.1.0.
                self._database.execute("DELETE FROM items WHERE rowid <= ?", [last])
            self._database.execute("VACUUM")

    @cached_property
    def _program(self) -> int:
        """A number that changes with Python, and any edit or reinstall of filesum."""
        times, pending = [], [str(Path(__file__).parent.parent)]
        while pending:
            with os.scandir(pending.pop()) as entries:
                for entry in entries:
                    if entry.name.endswith(".py"):
                        times.append(entry.stat().st_mtime_ns)
                    elif entry.name != "__pycache__" and entry.is_dir():
                        pending.append(entry.path)
        return crc32(f"{sys.version}{sorted(times)}".encode())

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:  # Empty, read-only or full.
            if getattr(error, "sqlite_errorname", "") == "SQLITE_BUSY":
                self._database = None  # Wait for another run once, not for each file.
        except (sqlite3.Error, UnicodeError):
            self._database, self.damaged = None, True


@contextmanager
def open_cache() -> Iterator[Cache]:
    """Open the user's cache, or one in memory if that cannot be done.

    Any thread may use it, one at a time.
    """
    path, limit = cache_folder() / space.DATABASE, space.limit()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(path, timeout=2, check_same_thread=False)
    except (OSError, sqlite3.Error):
        database = sqlite3.connect(":memory:", check_same_thread=False)
    cache = Cache(database)
    try:
        with closing(database):
            try:
                yield cache
            finally:
                cache.flush()
            if cache.grew or space.used_places:
                cache.shrink(space.make_room(limit))
    finally:
        if cache.damaged:
            with suppress(OSError):
                path.unlink()
