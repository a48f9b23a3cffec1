"""Print to a terminal, where text from a repository must stay text."""

import errno
import sys
from collections.abc import Iterable
from contextlib import ExitStack
from typing import TYPE_CHECKING

import click

from filesum.cli import process
from filesum.errors import FilesumError
from filesum.project.observer import Observer
from filesum.text import inert

if TYPE_CHECKING:
    from rich.progress import Progress


def say(text: str, *, err: bool = False, colour: str | None = None) -> None:
    """Print one line for people."""
    line = inert(text)
    emit((click.style(line, fg=colour) if colour else line) + "\n", err=err)


def say_all(texts: Iterable[str], *, err: bool = False) -> None:
    """Print many lines for people, in one write."""
    emit("".join(f"{inert(text)}\n" for text in texts), err=err)


def emit(output: str | bytes, *, err: bool = False) -> None:
    """Print as it is. If the reader has left, the command goes on without one."""
    # The streams are named, because a progress bar puts its own in their place.
    if (stream := sys.stderr if err else sys.stdout) is None:
        return
    try:
        click.echo(output, stream, nl=False)
    except OSError as error:
        process.discard(stream)
        # Windows reports a closed pipe as EINVAL.
        if not err and error.errno not in (errno.EPIPE, errno.EINVAL):
            message = f"the output cannot be written: {error.strerror}."
            raise FilesumError(message) from error


def note(text: str) -> None:
    """Print a remark that is no part of the result."""
    say(f"filesum: {text}", err=True)


class Terminal(Observer, ExitStack):
    """Shows notes, and on a terminal a bar with the time left, until it is closed."""

    note = staticmethod(note)
    spread = staticmethod(process.spread)
    model_loaded = staticmethod(process.keep_freed_memory)
    _bar: "Progress | None" = None

    def progress(self, label: str, done: int, total: int) -> None:
        """Start the bar, or move it."""
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done)
        elif total and sys.stderr.isatty():
            from rich.console import Console
            from rich.progress import MofNCompleteColumn, Progress

            self._bar = Progress(
                *Progress.get_default_columns(),
                MofNCompleteColumn(),
                console=Console(stderr=True, soft_wrap=True),
                transient=True,
                redirect_stdout=sys.stdout.isatty(),
                speed_estimate_period=600,
            )
            self.enter_context(self._bar).add_task(label, total=total, completed=done)
