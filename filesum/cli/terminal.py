"""Print to a terminal, where text from a repository must stay text."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import click


def printable(text: str) -> str:
    """Escape line breaks, control sequences and direction marks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(path: Path) -> str:
    """Return a path as the user would type it from here."""
    here = Path.cwd().as_posix().rstrip("/") + "/"
    return path.as_posix().removeprefix(here)


def say(text: str, *, err: bool = False, colour: str | None = None) -> None:
    """Print one line."""
    # The streams are named, because a progress bar puts its own in their place.
    stream = sys.stderr if err else sys.stdout
    line = printable(text)
    click.echo(click.style(line, fg=colour) if colour else line, stream)


def note(text: str) -> None:
    """Print a remark that is no part of the result."""
    say(f"filesum: {text}", err=True)


def counted(count: int, noun: str) -> str:
    """Return "1 file" or "2 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


@contextmanager
def progress(label: str, total: int, done: int = 0) -> Iterator[Callable[[], None]]:
    """Show a bar with the time left, on a terminal only. Yield its step function."""
    if not total or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=sys.stdout.isatty(),
        speed_estimate_period=600,
    ) as bar:
        task = bar.add_task(label, total=total, completed=done)
        yield lambda: bar.advance(task)
