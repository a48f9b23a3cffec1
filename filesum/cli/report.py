"""Print a check's outcome as text, JSON or GitHub annotations."""

import json
from typing import Any

import click

from filesum import rules
from filesum.checks.run import Finding, Outcome
from filesum.cli.terminal import counted, note, printable, say, shown

JSON_FORMAT = 1


def report(outcome: Outcome, output_format: str) -> int:
    """Print the outcome, and return the exit status."""
    findings = [_row(finding) for finding in outcome.findings]
    errors = [
        {"path": shown(file.path), "message": why} for file, why in outcome.refused
    ]
    if output_format == "json":
        whole = {"findings": findings, "errors": errors, "notes": outcome.notes}
        click.echo(json.dumps({"format": JSON_FORMAT, **whole}, indent=2))
    elif output_format == "github":
        for row in [*findings, *errors]:
            say(_annotation(row))
    else:
        for row in findings:
            say("{path}:{line}:{column}: {code} {message}".format(**row))
        for row in errors:
            say("{path}: error: {message}".format(**row), err=True)
    for text in outcome.notes:
        note(text)
    if output_format == "text":
        refused = f", {len(errors)} refused" if errors else ""
        checked = counted(len(outcome.judged), "file")
        say(
            f"Checked {checked}: {counted(len(findings), 'finding')}{refused}.",
            err=True,
        )
    return 2 if errors else 1 if findings else 0


def _row(finding: Finding) -> dict[str, Any]:
    line, column = finding.module.position
    return {
        "path": shown(finding.file.path),
        "line": line,
        "column": column,
        "code": rules.CODES[finding.entry.rule],
        "rule": finding.entry.rule,
        "message": finding.message,
    }


def _annotation(row: dict[str, Any]) -> str:
    def escaped(value: object, marks: str) -> str:
        text = "".join(f"%{ord(c):02X}" if c in marks else c for c in str(value))
        return printable(text)

    names = {"path": "file", "line": "line", "column": "col", "code": "title"}
    marks = "%\r\n"
    where = ",".join(
        f"{name}={escaped(row[key], marks + ':,')}"
        for key, name in names.items()
        if key in row
    )
    return f"::error {where}::{escaped(row['message'], marks)}"
