"""Check a table of settings against the dataclass that it is to fill.

A value must have the type of its field's default. The field's metadata may give
another ``type``, ``choices``, the ``least`` and ``most`` of a number, a test for
``each`` item of a list or table, and in ``wanted`` its own words for all of that.
"""

import math
from collections.abc import Mapping
from dataclasses import MISSING, Field, fields
from typing import Any

from filesum.errors import FilesumError


def checked(
    kind: Any, table: Mapping[str, Any], where: str, dashes: bool = False
) -> dict[str, Any]:
    """Return the values by field. With ``dashes``, keys are spelt as in min-lines."""
    known = {
        each.name.replace("_", "-") if dashes else each.name: each
        for each in fields(kind)
        if each.default is not MISSING
    }
    for key, value in table.items():
        if key not in known:
            what = f"key, {key!r}" if dashes else f"setting {key!r}"
            raise FilesumError(f"{where}: unknown {what}. Known: {', '.join(known)}.")
        if lack := _lack(known[key], value):
            wanted = known[key].metadata.get("wanted", lack)
            raise FilesumError(f"{where}: {key} is {value!r}, but must be {wanted}.")
    return {known[key].name: _frozen(value) for key, value in table.items()}


def _frozen(value: Any) -> Any:
    if type(value) is dict:
        return tuple((key, _frozen(each)) for key, each in value.items())
    return tuple(value) if type(value) is list else value


def _lack(field: Field[Any], value: Any) -> str:
    """Return what the value should be and is not."""
    demands = field.metadata
    expected = demands.get("type", type(field.default))
    allowed = {float: (int, float), tuple: (list, tuple)}.get(expected, (expected,))
    if type(value) not in allowed:
        return f"of type {'list' if expected is tuple else expected.__name__}"
    if value not in demands.get("choices", [value]):
        return f"one of {', '.join(demands['choices'])}"
    if expected in (int, float):
        least = demands.get("least", 1 if expected is int else 0)
        most = demands.get("most", math.inf)
        return "" if least <= value <= most else f"from {least} to {most}"
    items = value.items() if expected is dict else value
    is_right = "each" not in demands or all(map(demands["each"], items))
    return "" if is_right else "a list of other items"
