"""What a check reports: plain data, which each format's writer reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filesum.text import shown


@dataclass(frozen=True)
class Finding:
    """One broken rule."""

    path: Path
    line: int
    column: int
    code: str
    rule: str
    message: str


@dataclass(frozen=True)
class Refusal:
    """A file that could not be read, and why."""

    path: Path
    message: str


@dataclass(frozen=True)
class Report:
    """The findings that are not accepted, and what could not be looked at."""

    findings: list[Finding]
    errors: list[Refusal]
    notes: list[str]
    checked: int  # Files.


def row(record: Finding | Refusal) -> dict[str, Any]:
    """Return a record's fields, with the path as the user would type it."""
    return vars(record) | {"path": shown(record.path)}
