"""The ``filesum check`` command."""

import sys
from pathlib import Path

import click

from filesum.checks import run
from filesum.cli import options
from filesum.cli.report import report
from filesum.cli.terminal import note
from filesum.project.cache import open_cache
from filesum.project.config import Configs
from filesum.project.discovery import discover


@click.command("check")
@options.paths
@options.min_lines
@options.semantic
@click.option(
    "--output-format",
    type=click.Choice(["text", "json", "github"]),
    default="text",
    help="How findings are printed.",
)
@click.option("--exit-zero", is_flag=True, help="Exit 0 even if there are findings.")
def command(
    paths: tuple[Path, ...],
    min_lines: int | None,
    semantic: bool,
    output_format: str,
    exit_zero: bool,
) -> None:
    """Find missing, misplaced, dangling and stale docstrings.

    Exits 0 when clean, 1 with findings and 2 with errors. Needs no model, unless
    --semantic is given.
    """
    files = discover(paths, Configs(min_lines=min_lines), note)
    with open_cache() as cache:
        outcome = run.check(files, cache)
        if semantic:
            from filesum.checks import mismatched

            mismatched.add(outcome, files, cache)
    outcome.findings = run.unaccepted(outcome.findings)
    status = report(outcome, output_format)
    sys.exit(0 if status == 1 and exit_zero else status)
