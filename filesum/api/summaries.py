"""The functions that programs call, and that the commands are a skin on.

A setting that is left as None comes from ``[tool.filesum]``. Nothing here prints.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from filesum.checks import run
from filesum.errors import FilesumError, explained
from filesum.findings.finding import Finding as Finding
from filesum.findings.finding import Refusal, Report
from filesum.model.choice import Suggestion
from filesum.project.cache import Cache, open_cache
from filesum.project.config import Config, Configs
from filesum.project.discovery import File, discover
from filesum.project.loading import MAX_BYTES, load
from filesum.project.observer import Observer, Result, tracked

Location = str | os.PathLike[str]
Paths = Location | Iterable[Location]
_SILENT = Observer()


@dataclass(frozen=True)
class Summary:
    """What `summarize` did, or would do, and how many files needed nothing."""

    results: list[Result]
    documented: int
    short: int


@dataclass(frozen=True)
class Map:
    """A map's text, how many modules it lists, and the files that were not read."""

    text: str
    modules: int
    errors: list[Refusal]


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
    return Summarizer(config, _SILENT).suggest([asked], Cache())[0]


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
    observer: Observer = _SILENT,
    _review: Callable[..., Iterator[Result]] | None = None,  # For the command alone.
) -> Summary:
    """Find a line for each long file without one, and with ``refresh`` a stale one."""
    from filesum.summaries.plan import make_plan

    limits = {"line_length": line_length, "min_confidence": min_confidence}
    flags = {"model": model, "budget": budget, "device": device}
    files, stale = (
        _files(paths, observer, min_lines=min_lines, **limits, **flags),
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


@explained()
def check(
    paths: Paths = (),
    *,
    min_lines: int | None = None,
    semantic: bool = False,
    observer: Observer = _SILENT,
) -> Report:
    """Return the findings that are not accepted. Only ``semantic`` needs the model."""
    files = _files(paths, observer, min_lines=min_lines)
    with open_cache() as cache:
        outcome = run.check(files, cache, observer, semantic)
    findings = [alarm.finding for alarm in run.unaccepted(outcome.alarms)]
    return Report(findings, outcome.refused, outcome.notes, len(outcome.judged))


@explained()
def map_repository(
    root: Paths = (),
    *,
    format: Literal["markdown", "llms", "json"] = "markdown",
    output: Location | None = None,
    links_from: Location | None = None,
    generate: bool = False,
    max_tokens: int | None = None,
    min_lines: int | None = None,
    model: Location | None = None,
    budget: int | None = None,
    device: str | None = None,
    observer: Observer = _SILENT,
) -> Map:
    """Make a map. With ``generate``, the model sums up files that have no docstring.

    ``output`` is the page that the map is for: its generated lines are kept, and it
    is not written. Links start at ``links_from``, that page, or the project's top.
    """
    from filesum.overview import formats, gaps
    from filesum.overview.budget import fit
    from filesum.overview.page import Page, read_page
    from filesum.overview.survey import survey

    if format not in formats.NAMES:
        raise FilesumError(f"format must be one of {', '.join(formats.NAMES)}.")
    page = read_page(Path(output)) if output else Page()
    flags = {"model": model, "budget": budget, "device": device}
    files = _files(root, observer, min_lines=min_lines, **flags)
    with open_cache() as cache:
        overview = survey(files, load(files, cache, observer), Path.cwd())
        folder = Path(links_from or (Path(output).parent if output else overview.top))
        target = formats.Target(
            format, overview.top, folder.resolve(), bool(page.before)
        )
        if max_tokens:
            overview = fit(overview, target, max_tokens)
        kept = formats.generated_lines(page.text, overview, target)
        overview = gaps.fill(overview, kept)
        if generate:
            overview = gaps.generate(overview, files, cache, observer)
    unread = [entry for entry in overview.entries if entry.origin == "error"]
    errors = [Refusal(overview.top / entry.path, entry.summary) for entry in unread]
    return Map(formats.render(overview, target), len(overview.entries), errors)


def _files(paths: Paths, observer: Observer, **flags: Any) -> list[File]:
    named = (
        [Path(paths)] if isinstance(paths, str | os.PathLike) else [*map(Path, paths)]
    )
    if absent := [path for path in named if not os.path.lexists(path)]:
        raise FilesumError(f"{absent[0]} does not exist.")
    return discover(named, Configs(**flags), observer.note)
