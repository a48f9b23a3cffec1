"""Carry out a plan: ask the model, choose a line for each file, and write it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.languages.record import NO_CODE
from filesum.model.choice import Suggestion
from filesum.project import atomic, loading
from filesum.project.cache import digest
from filesum.project.observer import Result
from filesum.sentences import words
from filesum.summaries.choosing import Offer
from filesum.summaries.plan import Job
from filesum.summaries.suggester import (
    Advance,
    Question,
    Suggester,
    in_batches,
    unheard,
)

NO_LINE = "the model found no line that fits"


@dataclass(frozen=True)
class Draft:
    """A job, the bytes that the model read, and what it offers."""

    job: Job
    question: Question
    suggestion: Suggestion


def write_all(
    jobs: Sequence[Job], suggester: Suggester, writes: bool
) -> Iterator[Result]:
    """Yield one result for each job, as it is done.

    A file that is left alone is tried again if it gains neighbours meanwhile, or
    loses its line to one. Otherwise a second run could write what the first did not.
    """
    label = "Summarizing"
    while jobs:
        advance = suggester.meter(len(jobs), label)
        shown = {job.file.path: suggester.neighbours(job.file) for job in jobs}
        unsure = []
        for batch in in_batches(jobs):
            nearby = [shown[job.file.path] for job in batch]
            for each in draft(batch, nearby, suggester, advance):
                if isinstance(each, Result):
                    yield each
                    continue
                job, best = each.job, offers(each.job, each.suggestion, suggester)[:1]
                if best and best[0].confidence >= suggester.min_confidence(job.file):
                    yield apply(each, best[0].text, suggester, writes)
                else:
                    unsure.append((job, each.suggestion, best))
        jobs, label = [], "Trying again"
        for job, suggestion, best in unsure:
            if (
                suggester.neighbours(job.file) != shown[job.file.path]
                or offers(job, suggestion, suggester)[:1] != best
            ):
                jobs.append(job)
            else:
                least = suggester.min_confidence(job.file)
                doubt = _doubt(best[0], least) if best else NO_LINE
                yield Result(job.file.path, "skipped", doubt)


def draft(
    jobs: Sequence[Job],
    neighbours: Sequence[tuple[tuple[str, str], ...]],
    suggester: Suggester,
    advance: Advance = unheard,
) -> list[Draft | Result]:
    """Read the files and ask the model. A file that it cannot read gets a result."""
    settled, asked = [], []
    for job, nearby in zip(jobs, neighbours, strict=True):
        if job.is_empty and not suggester.modules(job.file):
            settled.append(Result(job.file.path, "skipped", NO_CODE))
            continue
        try:
            if digest(data := loading.read(job.file.path)) != job.content:
                raise RefusedError(atomic.CHANGED)
            asked.append((job, Question(job.file, data, nearby)))
        except RefusedError as error:
            settled.append(Result(job.file.path, "refused", str(error)))
    if settled:
        advance(len(settled))
    answers = suggester.answer([question for _, question in asked], advance)
    return [
        *settled,
        *(Draft(*a, answer) for a, answer in zip(asked, answers, strict=True)),
    ]


def offers(job: Job, suggestion: Suggestion, suggester: Suggester) -> list[Offer]:
    """Return the lines that may be written, best first."""
    lost = job.rot.lost_in_summary + job.rot.lost_below if job.rot else ()
    return suggester.offers(job.file, suggestion, lost)


def apply(each: Draft, line: str, suggester: Suggester, writes: bool) -> Result:
    """Splice the line into the file."""
    file, old, replaced = each.job.file, each.question.data, each.job.replaces or ""
    if replaced and words(line) == words(replaced):
        same = "the model writes the same summary" + "; accept it" * bool(each.job.rot)
        return Result(file.path, "skipped", same)
    try:
        new = _edited(each, line)
        if writes:
            atomic.rewrite(file.path, old, new)
    except RefusedError as error:
        return Result(file.path, "refused", str(error))
    suggester.record(file, line)
    return Result(file.path, "wrote", line, replaced, *(() if writes else (old, new)))


def undo(each: Draft, line: str, suggester: Suggester, writes: bool) -> None:
    """Take back what `apply` wrote. Refuse if the file has changed since."""
    if writes:
        atomic.rewrite(each.job.file.path, _edited(each, line), each.question.data)
    suggester.record(each.job.file, each.job.replaces or "")


def _edited(each: Draft, line: str) -> bytes:
    file, old = each.job.file, each.question.data
    if each.job.replaces is None:
        return language_of(file.path).insert(old, line)
    return language_of(file.path).replace_summary(old, line, file.config.line_length)


def _doubt(best: Offer, least: float) -> str:
    return (
        f"confidence {best.confidence:.3f} is below --min-confidence {least:g}; "
        f"best guess: {best.text}"
    )
