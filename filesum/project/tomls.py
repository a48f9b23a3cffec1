"""Read the TOML files that hold settings: ours, and those of other tools."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from filesum.errors import FilesumError

MAX_BYTES = 2 * 1024 * 1024


def contents(path: Path) -> bytes:
    """Return a settings file's bytes, or none if it is not a plain, readable one."""
    try:
        is_plain = path.is_file() and path.stat().st_size <= MAX_BYTES
        return path.read_bytes() if is_plain else b""
    except (OSError, ValueError):
        return b""


def parse(data: bytes, path: Path) -> dict[str, Any]:
    """Return the tables, or say what is wrong with the file."""
    try:
        return _parse(data)
    except (ValueError, RecursionError) as error:
        raise FilesumError(f"{path} is not valid TOML in UTF-8: {error}") from error


def read(path: Path) -> dict[str, Any]:
    """Read a TOML file. A broken one that is none of our business is passed over."""
    data = contents(path)
    try:
        return parse(data, path) if data else {}
    except FilesumError:
        if b"tool.filesum" in data.replace(b"\0", b""):
            raise
        return {}


def within(table: Any, *keys: str) -> Any:
    """Return ``table[key][key]...``, or None."""
    for key in keys:
        table = table.get(key) if isinstance(table, dict) else None
    return table


@lru_cache(64)
def _parse(data: bytes) -> dict[str, Any]:
    import tomllib

    return tomllib.loads(data.decode("utf-8-sig"))
