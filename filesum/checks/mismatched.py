"""FS005: a docstring fits a neighbour far better than its own file.

Shared words pick one rival cheaply. Only then is the model asked about the two.
"""

from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath

from filesum.checks.rivals import Rivals
from filesum.checks.subject import Alarm, Subject
from filesum.languages import language_of
from filesum.model.inputs import Source
from filesum.project.cache import Cache
from filesum.project.loading import folder_texts
from filesum.project.observer import Observer, tracked
from filesum.summaries.suggester import Suggester
from filesum.text import shown

# Nats. benchmarks/swaps.py sets this on dev, for the shipped weights.
THRESHOLD = 7.0


def judge_all(
    subjects: Sequence[Subject], cache: Cache, to: Observer
) -> Iterator[Alarm]:
    """Apply the rule."""
    for subject, rival, gap in suspects(subjects, cache, to):
        if gap > THRESHOLD:
            yield subject.alarm(
                "mismatched",
                f"Mismatched docstring: it fits {shown(rival)} far better than this "
                f"file. Edit it, or run {subject.advice('accept --semantic')}",
            )


def suspects(
    subjects: Sequence[Subject], cache: Cache, observer: Observer
) -> Iterator[tuple[Subject, Path, float]]:
    """Yield each long file with a rival, and the nats by which that fits better."""
    folders: dict[Path, list[Subject]] = {}
    for each in subjects:
        path = each.file.path
        is_long = each.module.lines >= each.file.config.min_lines
        is_peer = not language_of(path).speaks_for_package(path.name)
        if each.module.summary and is_long and is_peer:
            folders.setdefault(path.parent, []).append(each)
    suggester = Suggester(cache, observer)
    for folder in tracked(folders, "Comparing", len(folders), observer):
        members = folders[folder]
        texts = folder_texts(folder, [each.file.path for each in members])
        codes = {n: language_of(n).without_docstring(t) for n, t in texts.items()}
        rivals = Rivals(codes)
        for each in members:
            file, name, summary = each.file, each.file.path.name, each.module.summary
            if name in codes and (rival := rivals.of(name, summary)):
                named = PurePosixPath(file.relative).with_name
                both = [Source(codes[n], str(named(n))) for n in (name, rival)]
                model = suggester.summarizer(file)
                own, theirs = model.fit(file.path, summary, both, cache)
                yield each, folder / rival, theirs - own
