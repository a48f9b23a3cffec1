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
    _label = ""

    def progress(self, label: str, done: int, total: int) -> None:
        """Show a step's bar, move it, or take it down when the step is over."""
        if self._bar and (label != self._label or done >= total):
            self._take_down()
        if self._bar:
            self._bar.update(self._bar.task_ids[0], completed=done, total=_count(total))
        elif done < total and sys.stderr and sys.stderr.isatty():
            self._bar, self._label = _new_bar(label, done, total), label
            self.callback(self._take_down)
            self._bar.start()

    def _take_down(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None


def _count(total: int) -> int | None:
    """A step that is one piece of work gets a pulse, and no count."""
    return None if total == 1 else total


def _new_bar(label: str, done: int, total: int) -> "Progress":
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import MofNCompleteColumn, Progress

    bar = Progress(
        *Progress.get_default_columns(),
        *([MofNCompleteColumn()] if _count(total) else []),
        console=Console(stderr=True, soft_wrap=True),
        transient=True,
        redirect_stdout=bool(sys.stdout) and sys.stdout.isatty(),
        speed_estimate_period=600,
    )
    bar.add_task(escape(inert(label)), total=_count(total), completed=done)
    return bar
