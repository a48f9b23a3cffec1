"""Read source files, and get each one's record from the cache or by parsing it."""

import stat
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.languages.record import Module
from filesum.project.cache import Cache, digest
from filesum.project.discovery import File, beside
from filesum.project.observer import Observer

MAX_BYTES = 2 * 1024 * 1024


def read(path: Path) -> bytes:
    """Return the bytes of a regular file that is within the size limit."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise RefusedError("not a regular file")
        if status.st_size > MAX_BYTES:
            raise RefusedError(
                f"over the size limit of {MAX_BYTES >> 20} MiB; add it to `exclude`"
            )
        return path.read_bytes()
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from error


def load(files: Iterable[File], cache: Cache, observer: Observer) -> dict[Path, Module]:
    """Return the record of each file that is not skipped, in order."""
    found: dict[Path, Any] = {}
    for path in (file.path for file in files if not file.skipped):
        try:
            found[path] = cache.get("module", path, digest(read(path)))
        except RefusedError as error:
            found[path] = {"error": str(error)}
    new = [path for path, fields in found.items() if fields is None]
    for path, fields in zip(new, observer.spread(_record, new), strict=True):
        found[path] = fields
        cache.put("module", path, fields["content"], fields)
    return {path: Module(**fields) for path, fields in found.items()}


def folder_texts(folder: Path, also: Iterable[Path] = ()) -> dict[str, str]:
    """Return the text of each readable source file in a folder, by name."""
    texts = {}
    for path in sorted({*beside(folder), *also}):
        with suppress(RefusedError):
            texts[path.name] = language_of(path).decode(read(path))
    return texts


def _record(path: Path) -> dict[str, Any]:
    content = ""
    try:
        content = digest(data := read(path))
        return vars(language_of(path).analyse(data)) | {"content": content}
    except RefusedError as error:
        return {"error": str(error), "content": content}
