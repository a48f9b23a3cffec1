"""The ``filesum check`` command."""

import sys
from pathlib import Path
from typing import Any

import click

from filesum.api import checks as api
from filesum.cli import options
from filesum.cli.terminal import Terminal, note, say
from filesum.findings import FORMATS
from filesum.text import counted, shown


@click.command("check")
@options.paths
@options.min_lines
@options.semantic
@click.option(
    "--output-format",
    type=click.Choice([*FORMATS]),
    default="text",
    help="How findings are printed.",
)
@click.option("--exit-zero", is_flag=True, help="Exit 0 even if there are findings.")
def command(
    paths: tuple[Path, ...], output_format: str, exit_zero: bool, **flags: Any
) -> None:
    """Find missing, misplaced, dangling and stale docstrings.

    Exits 0 when clean, 1 with findings and 2 with errors. Needs no model, unless
    --semantic is given.
    """
    with Terminal() as terminal:
        report = api.check(paths, observer=terminal, **flags)
    for line in FORMATS[output_format](report):
        say(line)
    for error in report.errors if output_format == "text" else []:
        say(f"{shown(error.path)}: error: {error.message}", err=True)
    for text in report.notes:
        note(text)
    if output_format == "text":
        refused = f", {len(report.errors)} refused" if report.errors else ""
        found = counted(len(report.findings), "finding")
        say(f"Checked {counted(report.checked, 'file')}: {found}{refused}.", err=True)
    sys.exit(2 if report.errors else 1 if report.findings and not exit_zero else 0)
