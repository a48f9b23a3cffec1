"""The ``filesum docs`` command."""

import platform
import sys
from pathlib import Path
from typing import Any

import click

from filesum.api import maps as api
from filesum.cli import options
from filesum.cli.terminal import Terminal, note, say
from filesum.overview.formats import NAMES
from filesum.overview.page import read_page
from filesum.project import atomic
from filesum.text import counted, shown


@click.command("docs")
@options.paths
@click.option(
    "--output",
    "-o",
    type=click.Path(dir_okay=False, path_type=Path),
    help="Write the map to this file, or between its filesum:start and :end markers.",
)
@click.option(
    "--format",
    type=click.Choice(NAMES),
    default="markdown",
    help="llms follows the llms.txt convention.",
)
@click.option("--check", is_flag=True, help="Exit 1 if the output file is out of date.")
@click.option("--no-model", is_flag=True, help="Mark gaps, and generate no summary.")
@click.option(
    "--max-tokens",
    type=click.IntRange(min=1),
    metavar="N",
    help="Fit the map to N tokens.",
)
@options.min_lines
@options.model
@options.budget
@options.device
def command(
    paths: tuple[Path, ...],
    output: Path | None,
    check: bool,
    no_model: bool,
    **flags: Any,
) -> None:
    """Make a map of the repository. Source is never edited."""
    if check and not output:
        raise click.UsageError("--check needs the file to check: add -o FILE.")
    flags.update(generate=not (check or no_model), links_from=None if output else ".")
    with Terminal() as terminal:
        made = api.map_repository(paths, output=output, observer=terminal, **flags)
    for error in made.errors:
        note(f"{shown(error.path)} was not read: {error.message}")
    if any(error.message.startswith("syntax error") for error in made.errors):
        version = platform.python_version()
        note(f"this is Python {version}; newer syntax needs a newer one")
    if not output:
        click.echo(made.text.encode(), nl=False)
    elif (page := read_page(output)).is_current(made.text):
        say(f"{output} is up to date.", err=True)
    elif check:
        say(f"{output} is out of date. Run the same `filesum docs` without --check.")
        sys.exit(1)
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(output, page.holding(made.text))
        say(f"Wrote {output}: {counted(made.modules, 'module')}.", err=True)
