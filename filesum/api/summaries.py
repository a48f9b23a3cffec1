"""Suggest lines for source, and write them into files."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from filesum.api.arguments import SILENT, Location, Paths, files_of
from filesum.checks import run
from filesum.errors import FilesumError, explained
from filesum.model.choice import Suggestion
from filesum.project.cache import Cache, open_cache
from filesum.project.config import Config, Configs
from filesum.project.loading import MAX_BYTES, load
from filesum.project.observer import Observer, Result, tracked


@dataclass(frozen=True)
class Summary:
    """What `summarize` did, or would do, and how many files needed nothing."""

    results: list[Result]
    documented: int
    short: int


@explained()
def suggest(
    source: str | bytes,
    path: Location = "",
    *,
    line_length: int | None = None,
    model: Location | None = None,
    budget: int | None = None,
    device: str | None = None,
) -> Suggestion:
    """Return lines for some source. ``path`` is only a hint, and is never opened."""
    from filesum.model.summarizer import Summarizer
    from filesum.summaries.suggester import request

    if len(source) > MAX_BYTES:
        raise FilesumError(f"The source is over the limit of {MAX_BYTES >> 20} MiB.")
    given = Configs(line_length=line_length, model=model, budget=budget, device=device)
    config = Config(Path(), **given.flags)
    if isinstance(source, str):  # As it would be read from a file.
        source = source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        source = source.encode(errors="replace").decode()
    asked = request(source, os.fspath(path).replace(os.sep, "/"), config, ())
    if not asked.source.code.strip():
        return Suggestion((), 0.0)
    return Summarizer(config, SILENT).suggest([asked], Cache())[0]


@explained()
def summarize(
    paths: Paths = (),
    *,
    write: bool = False,
    refresh: bool = False,
    min_lines: int | None = None,
    line_length: int | None = None,
    min_confidence: float | None = None,
    model: Location | None = None,
    budget: int | None = None,
    device: str | None = None,
    observer: Observer = SILENT,
    _review: Callable[..., Iterator[Result]] | None = None,  # For the command alone.
) -> Summary:
    """Find a line for each long file without one, and with ``refresh`` a stale one."""
    from filesum.summaries.plan import make_plan

    limits = {"line_length": line_length, "min_confidence": min_confidence}
    flags = {"model": model, "budget": budget, "device": device}
    files, stale = (
        files_of(paths, observer, min_lines=min_lines, **limits, **flags),
        set(),
    )
    with open_cache() as cache:
        if refresh:
            outcome = run.check(files, cache, observer)
            alarms = run.unaccepted(outcome.alarms)
            stale = {each.finding.path for each in alarms if each.entry.rule == "stale"}
            for text in outcome.notes:
                observer.note(text)
        plan = make_plan(files, load(files, cache, observer), stale, write)
        for result in (results := plan.settled):
            observer.result(result)
        if plan.jobs:
            from filesum.summaries.drafts import write_all
            from filesum.summaries.suggester import Suggester

            done = (_review or write_all)(plan.jobs, Suggester(cache, observer), write)
            total = 0 if _review else len(plan.jobs)
            for result in tracked(done, "Summarizing", total, observer):
                results.append(result)
                observer.result(result)
    return Summary(results, plan.documented, plan.short)
