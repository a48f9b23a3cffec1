"""The ``filesum accept`` command."""

import sys
from pathlib import Path

import click

from filesum.checks import run
from filesum.cli import options
from filesum.cli.terminal import Terminal, note, say
from filesum.findings import baseline
from filesum.project.cache import open_cache
from filesum.project.config import Configs, project_top
from filesum.project.discovery import discover
from filesum.text import counted, shown


@click.command("accept")
@options.paths
@options.min_lines
@options.semantic
def command(paths: tuple[Path, ...], min_lines: int | None, semantic: bool) -> None:
    """Record today's findings as fine, so that check passes.

    A stale finding comes back when its file drifts again.
    """
    files = discover(paths, Configs(min_lines=min_lines), note)
    with open_cache() as cache, Terminal() as terminal:
        outcome = run.check(files, cache, terminal, semantic)
    new = [alarm.finding for alarm in run.unaccepted(outcome.alarms)]
    folders = [path.resolve() for path in paths or [Path()] if path.is_dir()]
    tops = {file.top for file in files} | {project_top(f) or f for f in folders}
    run.accept(outcome, tops, folders)
    for finding in new:
        say(f"accepted {shown(finding.path)}: {finding.code} {finding.rule}")
    for error in outcome.refused:
        say(f"{shown(error.path)}: error: {error.message}", err=True)
    for text in outcome.notes:
        note(text)
    commit = f" Commit {baseline.FILE_NAME}." if new else ""
    say(f"Accepted {counted(len(new), 'new finding')}.{commit}", err=True)
    sys.exit(2 if outcome.refused else 0)
