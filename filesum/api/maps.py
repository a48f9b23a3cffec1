"""Make the map of a repository."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filesum.api.arguments import SILENT, Location, Paths, files_of
from filesum.errors import FilesumError, explained
from filesum.findings.finding import Refusal
from filesum.project.cache import open_cache
from filesum.project.loading import load
from filesum.project.observer import Observer


@dataclass(frozen=True)
class Map:
    """A map's text, how many modules it lists, and the files that were not read."""

    text: str
    modules: int
    errors: list[Refusal]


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
    observer: Observer = SILENT,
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
    files = files_of(root, observer, min_lines=min_lines, **flags)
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
