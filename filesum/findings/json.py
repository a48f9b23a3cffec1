"""Write a report as one JSON object."""

import json

from filesum.findings.finding import Report, row

FORMAT = 1


def lines(report: Report) -> list[str]:
    """Return the lines of the object."""
    found = {
        "findings": [*map(row, report.findings)],
        "errors": [*map(row, report.errors)],
    }
    whole = {"format": FORMAT, **found, "notes": report.notes}
    return json.dumps(whole, indent=2).split("\n")
