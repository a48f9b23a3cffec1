"""Hold groups of clones against the baseline, and record them in it."""

from collections.abc import Collection, Iterable
from pathlib import Path

from filesum.findings.baseline import CLONE, Baseline, Entry, update

Member = tuple[str, str]  # A POSIX path from the top, and a name without "::".


class AcceptedGroups:
    """The accepted groups of a project. Those that share a member count as one."""

    def __init__(self, top: Path) -> None:
        baseline = Baseline(top)
        self._leader: dict[Member, Member] = {}
        for entry in sorted(baseline.entries):
            members = _members(entry)
            for member in members:
                self._leader[self._find(member)] = self._find(members[0])
        self._moved: dict[str, set[Member]] = {}  # Groups, by a lost file's member.
        for path, name in self._leader:
            if baseline.is_gone(path):
                self._moved.setdefault(name, set()).add(self._find((path, name)))

    def covers(self, members: Iterable[Member]) -> bool:
        """Say whether all were accepted together, even if a file was renamed."""
        groups = [
            {self._find(each)} if each in self._leader else self._moved.get(each[1], ())
            for each in members
        ]
        return bool(groups and set(groups[0]).intersection(*groups[1:]))

    def _find(self, member: Member) -> Member:
        while (leader := self._leader.setdefault(member, member)) != member:
            self._leader[member] = self._leader[leader]  # Halves the next walk.
            member = leader
        return member


def accept(
    top: Path, groups: Iterable[Iterable[Member]], compared: Collection[str] = ()
) -> None:
    """Record groups, in place of those whose files are all ``compared`` or gone."""
    named = (sorted(f"{path}::{name}" for path, name in group) for group in groups)
    found = {Entry(n[0].rpartition("::")[0], CLONE, names=(*n,)) for n in named}
    seen = set(compared)

    def change(baseline: Baseline) -> set[Entry]:
        def is_kept(entry: Entry) -> bool:
            paths = {path for path, _ in _members(entry)}
            return not paths or not all(map(baseline.is_gone, paths - seen))

        return {*filter(is_kept, baseline.entries), *found}

    update(top, change)


def _members(entry: Entry) -> list[Member]:
    parts = (name.rpartition("::") for name in entry.names if entry.rule == CLONE)
    return [(path, name) for path, _, name in parts]
