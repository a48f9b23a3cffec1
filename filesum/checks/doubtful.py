"""Ask the model about the files whose drift score is too low to report by itself."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path

from filesum.checks import stale
from filesum.checks.subject import Alarm, Subject
from filesum.checks.timeline import code_of
from filesum.errors import RefusedError
from filesum.model.inputs import Source
from filesum.model.summarizer import Summarizer
from filesum.project import loading
from filesum.project.cache import Cache
from filesum.project.observer import Observer, tracked
from filesum.project.repository import GitUnavailableError, Repository
from filesum.summaries.suggester import Suggester

# Nats. `benchmarks/drift.py CLONES dev --semantic` sets this, for the shipped weights.
THRESHOLD = 10.0


def judge_all(
    subjects: Sequence[Subject], cache: Cache, observer: Observer
) -> Iterator[Alarm]:
    """Report those whose summary fitted the old code far better than the new."""
    suggester = Suggester(cache, observer)
    for each in tracked(subjects, "Judging", len(subjects), observer):
        file, blob = each.file, each.past.blob if each.past else ""
        try:
            with closing(Repository(file.top)) as repository:
                versions = repository.blob(blob), loading.read(file.path)
        except (GitUnavailableError, RefusedError):
            continue
        codes = [code_of(file.relative, data) for data in versions]
        model, summary = suggester.summarizer(file), each.module.summary
        # `mismatched` keeps its own answer under the file's path.
        key = file.path / "then and now"
        fell = drop(model, key, file.relative, summary, codes, cache)
        if fell > THRESHOLD and (alarm := stale.alarm(each)):
            yield alarm


def drop(
    model: Summarizer,
    key: Path,
    path: str,
    summary: str,
    codes: Sequence[str],
    cache: Cache,
) -> float:
    """Return the nats by which a summary fits the first code better than the second."""
    then, now = model.fit(key, summary, [Source(code, path) for code in codes], cache)
    return then - now
