"""Give each docstring's past, from the cache while nothing that it rests on changes.

With HEAD unmoved, git is not run. Once it moves, only the new commits are read.
"""

from collections.abc import Iterable, Mapping
from contextlib import closing
from functools import cache as once
from typing import Any

from filesum.checks.marks import Marks, may_gain_heir
from filesum.checks.subject import Past
from filesum.languages.record import Module
from filesum.project.cache import Cache, digest
from filesum.project.repository import Repository


def pasts(
    repository: Repository,
    modules: Mapping[str, Module],
    cache: Cache,
    checked: Iterable[Module] = (),
) -> dict[str, Past]:
    """Return the past of each documented file. ``checked`` is all that the run read."""
    stamp, boundary = repository.stamp(), repository.boundary()
    marks, top = Marks(repository.top), f"{repository.top}/"
    # An edit anywhere may bring back what was lost, so a loss is then looked at again.
    everything = once(lambda: digest([module.content for module in checked]))
    cache.preload("past", [top + path for path in modules])
    found: dict[str, Past] = {}
    stored: dict[str, Any] = {}
    for path, module in modules.items():
        entry = cache.get("past", top + path, boundary)
        if (
            entry
            and (entry["stamp"], entry["content"]) == (stamp, module.content)
            and (not entry["losses"] or entry["everything"] == everything())
            and not may_gain_heir(entry["losses"])
            and marks.hold(entry["watched"], but=path)
            and marks.hold(entry["relied"], but=path)
        ):
            found[path] = Past(**entry["past"])
        else:
            stored[path] = entry
    if not stored:
        return found
    from filesum.checks.research import Research

    with closing(repository):
        research = Research(repository, stamp, marks)
        for path, entry, is_lasting in research.entries(modules, stored):
            found[path] = Past(**entry["past"])
            if is_lasting:
                entry["everything"] = everything() if entry["losses"] else ""
                cache.put("past", top + path, boundary, entry)
    return found
