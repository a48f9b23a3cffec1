"""The ``filesum docs`` command."""

import platform
import sys
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from filesum.cli import options
from filesum.cli.terminal import counted, note, progress, say
from filesum.languages.python import parsing
from filesum.overview.budget import fit
from filesum.overview.formats import Target, generated_lines, render
from filesum.overview.page import Page, read_page
from filesum.overview.survey import Overview, survey
from filesum.project import atomic
from filesum.project.cache import Cache, open_cache
from filesum.project.config import Configs
from filesum.project.discovery import File, discover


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
    "map_format",
    type=click.Choice(["markdown", "llms", "json"]),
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
    map_format: str,
    check: bool,
    no_model: bool,
    max_tokens: int | None,
    **flags: Any,
) -> None:
    """Make a map of the repository. Source is never edited."""
    if check and not output:
        raise click.UsageError("--check needs the file to check: add -o FILE.")
    page = read_page(output) if output else Page()
    files = discover(paths, Configs(**flags), note)
    with open_cache() as cache:
        overview = survey(files, Path.cwd(), cache)
        folder = (output.parent if output else Path()).resolve()
        target = Target(map_format, overview.top, folder, is_section=bool(page.before))
        if max_tokens:
            overview = fit(overview, target, max_tokens)
        overview = _fill(overview, generated_lines(page.text, overview, target))
        if not (check or no_model):
            overview = _fill(overview, _generate(overview, files, cache))
    text = render(overview, target)
    unread = [entry for entry in overview.entries if entry.origin == "error"]
    for entry in unread:
        note(f"{entry.path} was not read: {entry.summary}")
    if any(entry.summary.startswith("syntax error") for entry in unread):
        version = platform.python_version()
        note(f"this is Python {version}; newer syntax needs a newer one")
    if not output:
        click.echo(text.encode(), nl=False)
    elif page.is_current(text):
        say(f"{output} is up to date.", err=True)
    elif check:
        say(f"{output} is out of date. Run the same `filesum docs` without --check.")
        sys.exit(1)
    else:
        output.parent.mkdir(parents=True, exist_ok=True)
        atomic.write(output, page.holding(text))
        say(f"Wrote {output}: {counted(len(overview.entries), 'module')}.", err=True)


def _fill(overview: Overview, lines: Mapping[str, str]) -> Overview:
    entries = [
        replace(entry, summary=lines[entry.path], origin="generated")
        if entry.origin == "missing" and entry.path in lines
        else entry
        for entry in overview.entries
    ]
    return replace(overview, entries=entries)


def _generate(
    overview: Overview, files: Sequence[File], cache: Cache
) -> dict[str, str]:
    gaps = {
        overview.top / e.path: e.path for e in overview.entries if e.origin == "missing"
    }
    if not gaps:
        return {}
    from filesum.summaries.suggester import Question, Suggester, in_batches

    suggester, lines = Suggester(cache), {}
    with progress("Summarizing", len(gaps)) as step:
        for batch in in_batches([file for file in files if file.path in gaps]):
            asked = [
                Question(f, parsing.read(f.path), suggester.neighbours(f))
                for f in batch
            ]
            for file, suggestion in zip(batch, suggester.answer(asked), strict=True):
                folder = suggester.summaries(file.path.parent)
                for line in suggestion.unlike(folder.values())[:1]:
                    lines[gaps[file.path]] = folder[file.path.name] = line
                step()
    return lines
