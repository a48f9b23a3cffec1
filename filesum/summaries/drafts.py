"""Carry out a plan: ask the model, choose a line for each file, and write it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.model.choice import Suggestion
from filesum.project import atomic, loading
from filesum.project.cache import digest
from filesum.project.observer import Result
from filesum.sentences import words
from filesum.summaries.plan import Job
from filesum.summaries.suggester import Question, Suggester, in_batches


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

    A file that is left alone is tried again if it gains neighbours meanwhile.
    Otherwise a second run could write what the first did not.
    """
    while jobs:
        shown = {job.file.path: suggester.neighbours(job.file) for job in jobs}
        unsure = []
        for batch in in_batches(jobs):
            for each in draft(
                batch, [shown[job.file.path] for job in batch], suggester
            ):
                if isinstance(each, Result):
                    yield each
                elif doubt := _doubt(each, suggester):
                    unsure.append((each.job, doubt))
                else:
                    yield apply(each, lines(each, suggester)[0], suggester, writes)
        jobs = []
        for job, doubt in unsure:
            if suggester.neighbours(job.file) != shown[job.file.path]:
                jobs.append(job)
            else:
                yield Result(job.file.path, "skipped", doubt)


def draft(
    jobs: Sequence[Job],
    neighbours: Sequence[tuple[tuple[str, str], ...]],
    suggester: Suggester,
) -> list[Draft | Result]:
    """Read the files and ask the model. A file that cannot be read gets a result."""
    refused, asked = [], []
    for job, nearby in zip(jobs, neighbours, strict=True):
        try:
            if digest(data := loading.read(job.file.path)) != job.content:
                raise RefusedError(atomic.CHANGED)
            asked.append((job, Question(job.file, data, nearby)))
        except RefusedError as error:
            refused.append(Result(job.file.path, "refused", str(error)))
    answers = suggester.answer([question for _, question in asked])
    return [
        *refused,
        *(Draft(*a, answer) for a, answer in zip(asked, answers, strict=True)),
    ]


def lines(each: Draft, suggester: Suggester) -> list[str]:
    """Return the draft's lines. Those that a file in the folder has come last."""
    taken = suggester.summaries(each.job.file.path.parent).values()
    return each.suggestion.unlike(taken)


def apply(each: Draft, line: str, suggester: Suggester, writes: bool) -> Result:
    """Splice the line into the file."""
    file, old, stale = each.job.file, each.question.data, each.job.replaces
    language = language_of(file.path)
    if words(line) == words(stale):
        return Result(
            file.path, "skipped", "the model writes the same summary; accept it"
        )
    try:
        if stale:
            new = language.replace_summary(old, line, file.config.line_length)
        else:
            new = language.insert(old, line)
        if writes:
            atomic.rewrite(file.path, old, new)
    except RefusedError as error:
        return Result(file.path, "refused", str(error))
    suggester.summaries(file.path.parent)[file.path.name] = line
    return Result(file.path, "wrote", line, stale, *(() if writes else (old, new)))


def _doubt(each: Draft, suggester: Suggester) -> str:
    confidence = each.suggestion.confidence
    least = suggester.min_confidence(each.job.file)
    if not each.suggestion.lines:
        return "the model found no line that fits"
    if confidence < least:
        return f"confidence {confidence:.3f} is below --min-confidence {least:g}"
    return ""
