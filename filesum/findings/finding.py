"""What a check reports: plain data, which each format's writer reads."""

from dataclasses import dataclass, field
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
    fixable: bool = False  # By `check --fix`.


@dataclass(frozen=True)
class Refusal:
    """A file that could not be read, and why."""

    path: Path
    message: str


@dataclass(frozen=True)
class Coverage:
    """How many files need a module docstring, and how many of them have one."""

    documented: int = 0
    total: int = 0

    @property
    def percent(self) -> float:
        """From 0 to 100. It is 100 when no file needs a docstring."""
        return 100 * self.documented / self.total if self.total else 100.0


@dataclass(frozen=True)
class Report:
    """The findings that are not accepted, and what could not be looked at."""

    findings: list[Finding]
    errors: list[Refusal]
    notes: list[str]
    checked: int  # Files.
    fixed: list[Finding] = field(default_factory=list)
    coverage: Coverage = field(default=Coverage(), compare=False)


def row(record: Finding | Refusal) -> dict[str, Any]:
    """Return a record's fields, with the path as the user would type it."""
    fields = vars(record) | {"path": shown(record.path)}
    if not fields.get("fixable"):  # Programs may pass a row's keys on as arguments.
        fields.pop("fixable", None)
    return fields
