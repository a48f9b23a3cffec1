"""Write findings and errors as GitHub's workflow annotations."""

from typing import Any

from filesum.findings.finding import Report, row

_PROPERTIES = {"path": "file", "line": "line", "column": "col", "code": "title"}


def lines(report: Report) -> list[str]:
    """Return an annotation for each finding and error."""
    return [*map(_annotation, [*map(row, report.findings), *map(row, report.errors)])]


def _annotation(fields: dict[str, Any]) -> str:
    where = ",".join(
        f"{name}={_escaped(fields[key], ':,')}"
        for key, name in _PROPERTIES.items()
        if key in fields
    )
    return f"::error {where}::{_escaped(fields['message'])}"


def _escaped(value: object, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in "%\r\n" + also else c for c in str(value))
