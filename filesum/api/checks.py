"""Find the docstrings that break a rule."""

from filesum.api.arguments import SILENT, Paths, files_of
from filesum.checks import run
from filesum.errors import explained
from filesum.findings.finding import Report
from filesum.project.cache import open_cache
from filesum.project.observer import Observer


@explained()
def check(
    paths: Paths = (),
    *,
    min_lines: int | None = None,
    semantic: bool = False,
    observer: Observer = SILENT,
) -> Report:
    """Return the findings that are not accepted. Only ``semantic`` needs the model."""
    files = files_of(paths, observer, min_lines=min_lines)
    with open_cache() as cache:
        outcome = run.check(files, cache, observer, semantic)
    findings = [alarm.finding for alarm in run.unaccepted(outcome.alarms)]
    return Report(findings, outcome.refused, outcome.notes, len(outcome.judged))
