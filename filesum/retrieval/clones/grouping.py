"""Turn linked units into groups, and leave out those that a larger group implies."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Literal

from filesum.retrieval.clones.matching import Link
from filesum.retrieval.clones.prints import Unit

Kind = Literal["exact", "renamed", "edited"]


@dataclass(frozen=True, eq=False)
class Group:
    """Units that are copies of one another, in the order of their places."""

    members: tuple[Unit, ...]
    kind: Kind
    similarity: float  # Of its weakest link.
    saved: float  # The lines that go with each copy that is merged away.


def grouped(sets: Iterable[list[Link]]) -> Iterator[Group]:
    """Yield a group for each set of links."""
    for links in sets:
        units = {unit for link in links for unit in link[:2]}
        # A chain of links can lead from a function to one inside it.
        members = sorted((u for u in units if units.isdisjoint(u.holders())), key=place)
        kind: Kind = "edited"
        if len({unit.renamed for unit in members}) == 1:
            kind = "exact" if len({u.exact for u in members}) == 1 else "renamed"
        least = min(0.99, *(x.similarity for x in links)) if kind == "edited" else 1.0
        saved = sum(min(a.size, b.size) * similarity for a, b, similarity in links)
        if len(members) > 1:
            yield Group((*members,), kind, round(least, 2), saved / len(links))


def place(unit: Unit) -> tuple[str, int]:
    """Return what units are sorted by."""
    return str(unit.file.path), unit.line


def unaccepted(
    groups: list[Group], is_accepted: Callable[[Group], bool]
) -> list[Group]:
    """Return the groups that are new.

    Deleting code can make two files alike as wholes. That is no new copy, so an
    edited group is not new when the groups of its parts are all accepted.
    """
    accepted = {group for group in groups if is_accepted(group)}
    group_of = {unit: group for group in groups for unit in group.members}

    def is_old(unit: Unit) -> bool:
        inner = {group_of[u] for u in unit.family() if u in group_of and u is not unit}
        return bool(inner) and inner <= accepted

    return [
        group
        for group in groups
        if group not in accepted
        and not (group.kind == "edited" and all(map(is_old, group.members)))
    ]


def outermost(groups: list[Group]) -> list[tuple[Group, int]]:
    """Return the groups that no other implies, with the lines that each saves."""
    group_of = {unit: group for group in groups for unit in group.members}
    found = []
    for group in groups:
        # Copies that lie one to a member in a larger group all count as one.
        holders = [[h for h in u.holders() if h in group_of] for u in group.members]
        spans = Counter(group_of[h] for h in {h for each in holders for h in each})
        if len(group.members) in spans.values():
            continue
        nearest = zip(group.members, holders, strict=True)
        most: dict[object, int] = {}
        for unit, count in Counter(h[0] if h else u for u, h in nearest).items():
            key = unit if group_of[unit] is group else group_of[unit]
            most[key] = max(count, most.get(key, 0))
        if copies := sum(most.values()) - 1:
            found.append((group, round(group.saved * copies)))
    return sorted(found, key=lambda pair: (-pair[1], place(pair[0].members[0])))
