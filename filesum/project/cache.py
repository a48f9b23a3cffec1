"""Remember results between runs. Losing the cache costs time and nothing else."""

import hashlib
import json
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any


def digest(*parts: object) -> str:
    """Return a short hash of bytes and plain values."""
    total = hashlib.sha256()
    for part in parts:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        total.update(b"%d:" % len(data) + data)
    return total.hexdigest()[:32]


class Cache:
    """A map from keys to JSON values, each valid for one stamp.

    A key is a kind and a path, so an edited file replaces its entry and the cache
    does not grow with time.
    """

    def __init__(self, database: sqlite3.Connection | None = None) -> None:
        self._database = database
        self._new: dict[str, tuple[str, str]] = {}
        self._program = _program_stamp()
        self.damaged = False

    def get(self, kind: str, path: Path, stamp: str) -> Any:
        """Return the value stored under this stamp, or None."""
        key = digest(kind, str(path))
        row = self._new.get(key)
        if row is None and self._database:
            with self._guard():
                query = "SELECT seal, value FROM entries WHERE key = ?"
                row = self._database.execute(query, [key]).fetchone()
        # The seal covers the value too, so a flipped byte is a miss.
        if row and row[0] == digest(self._program, key, stamp, row[1]):
            return json.loads(row[1])
        return None

    def put(self, kind: str, path: Path, stamp: str, value: object) -> None:
        """Store a value. It reaches the disk at the next flush."""
        key, text = digest(kind, str(path)), json.dumps(value)
        self._new[key] = digest(self._program, key, stamp, text), text

    def flush(self) -> None:
        """Write what is new, in one transaction."""
        if self._database and self._new:
            with self._guard(), self._database:
                self._database.execute(
                    "CREATE TABLE IF NOT EXISTS entries "
                    "(key TEXT PRIMARY KEY, seal, value)"
                )
                rows = [(key, *row) for key, row in self._new.items()]
                self._database.executemany(
                    "REPLACE INTO entries VALUES (?, ?, ?)", rows
                )
                self._new.clear()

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
    import platformdirs

    folder = os.environ.get("FILESUM_CACHE_DIR") or platformdirs.user_cache_dir(
        "filesum"
    )
    path = Path(folder, "cache.sqlite3")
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
    finally:
        if cache.damaged:
            with suppress(OSError):
                path.unlink()


def _program_stamp() -> str:
    """Change with the interpreter, and with any edit to or reinstall of filesum."""
    sources = Path(__file__).parent.parent.rglob("*.py")
    return digest(sys.version, sorted(path.stat().st_mtime_ns for path in sources))
