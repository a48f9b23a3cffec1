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

from filesum.api import summaries as api
from filesum.cli import options
from filesum.cli.terminal import Terminal, say
from filesum.project.observer import Result
from filesum.text import counted, shown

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
    paths: tuple[Path, ...], diff: bool, interactive: bool, **flags: Any
) -> None:
    """Write a module docstring into each long file that has none.

    Exits 0 when done, and 2 when any file was refused.
    """
    if interactive:
        from filesum.cli.review import review

        flags["_review"] = review
    with _Printer() as printer:
        printer.diff = diff
        done = api.summarize(paths, write=not diff, observer=printer, **flags)
    counts = Counter(result.status for result in done.results)
    say(
        f"{'Would write' if diff else 'Wrote'} "
        f"{counted(counts['wrote'], 'docstring')}, skipped {counts['skipped']}, "
        f"refused {counts['refused']}. Already documented: {done.documented}. "
        f"Under --min-lines: {done.short}.",
        err=True,
    )
    sys.exit(2 if counts["refused"] else 0)


class _Printer(Terminal):
    diff = False

    def result(self, result: Result) -> None:
        """Print a result. With a diff, stdout has only that."""
        name, status = shown(result.path), result.status
        if self.diff and status == "wrote":
            _show_diff(result, os.fsencode(name))
        elif result.replaced:
            say(f"refreshed {name}:", colour=_COLOURS[status])
            say(f"  - {result.replaced}")
            say(f"  + {result.text}")
        else:
            err = self.diff or status == "refused"
            say(f"{status} {name}: {result.text}", err=err, colour=_COLOURS[status])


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
