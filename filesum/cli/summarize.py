"""The ``filesum summarize`` command."""

import difflib
import io
import os
import re
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import click

from filesum.cli import options
from filesum.cli.terminal import counted, note, progress, say, shown
from filesum.project.cache import open_cache
from filesum.project.config import Configs
from filesum.project.discovery import discover
from filesum.summaries.plan import Result, make_plan

_COLOURS = {"wrote": "green", "skipped": "yellow", "refused": "red"}


@click.command("summarize")
@options.paths
@options.min_lines
@click.option("--diff", is_flag=True, help="Show the changes, and write nothing.")
@click.option(
    "--refresh", is_flag=True, help="Also replace the summary of stale docstrings."
)
@click.option("--interactive", "-i", is_flag=True, help="Take, edit or skip each line.")
@click.option(
    "--line-length",
    type=click.IntRange(min=30),
    metavar="N",
    help="The longest line to write.  [default: ruff's or Black's setting, or 79]",
)
@options.min_confidence
@options.model
@options.budget
@options.device
def command(
    paths: tuple[Path, ...], diff: bool, refresh: bool, interactive: bool, **flags: Any
) -> None:
    """Write a module docstring into each long file that has none.

    Exits 0 when done, and 2 when any file was refused.
    """
    files = discover(paths, Configs(**flags), note)
    counts: Counter[str] = Counter()
    with open_cache() as cache:
        plan = make_plan(files, cache, refresh, writes=not diff)
        for text in plan.notes:
            note(text)
        for result in plan.settled:
            counts[_show(result, diff)] += 1
        if plan.jobs:
            from filesum.summaries.suggester import Suggester

            if interactive:
                from filesum.cli.review import review as run
            else:
                from filesum.summaries.drafts import write_all as run

            with progress("Summarizing", 0 if interactive else len(plan.jobs)) as step:
                for result in run(plan.jobs, Suggester(cache), writes=not diff):
                    counts[_show(result, diff)] += 1
                    step()
    say(
        f"{'Would write' if diff else 'Wrote'} "
        f"{counted(counts['wrote'], 'docstring')}, skipped {counts['skipped']}, "
        f"refused {counts['refused']}. Already documented: {plan.documented}. "
        f"Under --min-lines: {plan.short}.",
        err=True,
    )
    sys.exit(2 if counts["refused"] else 0)


def _show(result: Result, diff: bool) -> str:
    """Print a result, and return its status. With a diff, stdout has only that."""
    name, status = shown(result.file.path), result.status
    if diff and status == "wrote":
        _show_diff(result, os.fsencode(name))
    elif result.replaced:
        say(f"refreshed {name}:", colour=_COLOURS[status])
        say(f"  - {result.replaced}")
        say(f"  + {result.text}")
    else:
        to_stderr = diff or status == "refused"
        say(f"{status} {name}: {result.text}", err=to_stderr, colour=_COLOURS[status])
    return status


def _show_diff(result: Result, name: bytes) -> None:
    """Print a patch that ``git apply`` takes; on a terminal, a harmless view of it."""
    old, new = (io.BytesIO(data).readlines() for data in (result.old, result.new))
    names = [_patch_name(side + name.lstrip(b"/")) for side in (b"a/", b"b/")]
    for line in difflib.diff_bytes(difflib.unified_diff, old, new, names[0], names[1]):
        if sys.stdout.isatty():
            text = line.rstrip(b"\r\n").decode(errors="backslashreplace").expandtabs(4)
            say(text, colour={"+": "green", "-": "red", "@": "cyan"}.get(text[:1]))
        else:
            ending = (
                b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n"
            )
            click.echo(line + ending, nl=False)


def _patch_name(name: bytes) -> bytes:
    """Quote a name as git does, if it has control characters."""
    quoted = re.sub(rb'[\0-\x1f"\\\x7f]', lambda odd: b"\\%03o" % odd[0][0], name)
    return name if quoted == name else b'"%b"' % quoted
