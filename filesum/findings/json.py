"""Write a report as one JSON object."""

import json
from typing import Any

from filesum.findings.finding import Report, row

FORMAT = 1


def lines(report: Report, **figures: Any) -> list[str]:
    """Return the lines of the object, with any figures that were asked for."""
    found = {
        "findings": [*map(row, report.findings)],
        "errors": [*map(row, report.errors)],
    }
    return dumped({"format": FORMAT, **found, "notes": report.notes, **figures})


def dumped(value: Any) -> list[str]:
    """Return lines of ASCII JSON, none of which a CI runner takes for a command."""
    # Runners look for `##[`, `##vso[` and their like anywhere in a line.
    return json.dumps(value, indent=2).replace("##", r"#\u0023").split("\n")
