"""Let the user take, edit or skip each line, as ``git add -p`` does for hunks."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress

import click

from filesum.cli.terminal import say
from filesum.languages import language_of
from filesum.languages.python.outline import Outline
from filesum.model.choice import varied
from filesum.project.observer import Result
from filesum.summaries import drafts
from filesum.summaries.drafts import Draft
from filesum.summaries.plan import Job
from filesum.summaries.suggester import Suggester
from filesum.text import shown

_OUTLINE_PIECES = 18
_AHEAD = 3


def review(jobs: Sequence[Job], suggester: Suggester, writes: bool) -> Iterator[Result]:
    """Yield a result for each job, until the user quits."""
    nearby = [suggester.neighbours(job.file) for job in jobs]
    worker = ThreadPoolExecutor(1)
    ready: list[Future[list[Draft | Result]]] = []
    try:
        for index, job in enumerate(jobs):
            # The model works on the next files while the user reads this one.
            for at in range(len(ready), min(index + _AHEAD, len(jobs))):
                ready.append(
                    worker.submit(drafts.draft, [jobs[at]], [nearby[at]], suggester)
                )
            (each,) = ready[index].result()
            if isinstance(each, Result):
                yield each
                continue
            lines = varied(drafts.lines(each, suggester), 3)
            _show(each, lines, f"{index + 1}/{len(jobs)}")
            quotes = language_of(job.file.path).QUOTES
            line = _ask(lines, job.file.config.line_length - quotes)
            if line is None:
                return
            if line:
                yield drafts.apply(each, line, suggester, writes)
            else:
                yield Result(job.file.path, "skipped", "by choice")
    finally:
        worker.shutdown(cancel_futures=True)


def _show(each: Draft, lines: list[str], place: str) -> None:
    say("")
    say(f"({place}) {shown(each.job.file.path)}", colour="cyan")
    code = language_of(each.job.file.path).decode(each.question.data)
    outline = Outline(code).best(_OUTLINE_PIECES)
    for line in outline.text.strip("\n").split("\n"):
        say(f"  | {line.expandtabs(4)}")
    if each.job.replaces:
        say(f"now  {each.job.replaces}", colour="red")
    for number, line in enumerate(lines, 1):
        say(f"  {number}  {line}", colour="green")


def _ask(lines: list[str], width: int) -> str | None:
    """Return the line to write, "" to skip the file, or None to quit."""
    numbers = [str(number) for number in range(1, len(lines) + 1)]
    while True:
        try:
            key = (
                input(f"Write [{','.join([*numbers, 'e', 's', 'q', '?'])}]? ")
                .strip()
                .lower()
            )
            key = {"y": "1", "n": "s", "e": "e1"}.get(key, key)
            if key in numbers:
                return lines[int(key) - 1]
            if key in ("s", "q"):
                return "" if key == "s" else None
            if key[:1] == "e" and key[1:] in (numbers or ["1"]):
                line = _edit(lines[int(key[1:]) - 1] if lines else "")
                if line and len(line) <= width and line.isprintable():
                    return line
                say(f"Write one line, of 1 to {width} printable characters.")
                continue
        except EOFError:
            return None
        click.echo(
            "1, 2, 3  write that line (y is 1)\n"
            "e        edit line 1 and write it (e2 and e3 edit the others)\n"
            "s        skip this file\n"
            "q        quit, keeping what is written"
        )


def _edit(line: str) -> str:
    with suppress(ImportError):  # Windows has no readline.
        import readline

        readline.set_startup_hook(lambda: readline.insert_text(line))
        try:
            return input("> ").strip()
        finally:
            readline.set_startup_hook()
    return input("> ").strip()
