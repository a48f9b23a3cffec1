"""Pack a file's record for the cache, so that a warm run unpacks only what it reads."""

import json
import marshal
from dataclasses import MISSING, fields
from typing import Any

from filesum.languages.record import Module

# The lists of names are most of a record, and most files' are never looked at.
_LATE = tuple(
    each.name
    for each in fields(Module)
    if each.default is MISSING and each.name not in ("ignored", "position")
)
_EARLY = (*(each.name for each in fields(Module) if each.name not in _LATE), "_late")


class _Stored(Module):
    def __getattr__(self, name: str) -> Any:
        if name not in _LATE:
            raise AttributeError(name)
        values = vars(self)
        values.update(zip(_LATE, marshal.loads(values["_late"]), strict=True))
        return values[name]


def packed(module: Module) -> tuple[Any, ...]:
    """Return the record as plain values."""
    plain = json.loads(json.dumps(vars(module)))  # Marshal takes no subclass.
    plain["_late"] = marshal.dumps([plain[name] for name in _LATE])
    return tuple(plain[name] for name in _EARLY)


def unpacked(values: tuple[Any, ...]) -> Module:
    """Return the record. A frozen dataclass's own constructor is ten times slower."""
    module = object.__new__(_Stored)
    vars(module).update(zip(_EARLY, values, strict=True))
    return module
