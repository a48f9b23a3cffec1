"""Read from git what a file was like when its docstring last changed.

One pass goes back through the first-parent history for all files together. It
ends for each file where its docstring differs, or where an earlier run began.
"""

import os
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import PurePosixPath
from typing import Any

from filesum.checks import dangling
from filesum.checks.subject import Past, wording
from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.languages.record import Module
from filesum.project import loading
from filesum.project.cache import Cache, digest
from filesum.project.repository import Commit, Repository


class Trail:
    """One file's versions, newest first, for as long as they bear on its docstring."""

    def __init__(self, path: str, module: Module, read: Callable[[str], bytes]) -> None:
        self.name, self._language = PurePosixPath(path).stem, language_of(path)
        self._path = path
        self.wording = wording(module.docstring or "")
        self.wanted = dangling.unexplained(module, self.name)
        self.same_wording = True
        self._read = read
        self._versions: list[tuple[str, str]] = []  # (commit, blob)
        self._lost: list[str] = []
        self._older = Past()
        self._judged: set[bytes] = set()  # Lines that need not be parsed again.
        self._top = b""  # The last version's bytes, to the end of its docstring.

    @property
    def is_open(self) -> bool:
        """Whether older versions can still change the answer."""
        return self.same_wording or bool(self.wanted)

    def see(self, commit: str, blob: str) -> None:
        """Take in the next older version."""
        data = self._read(blob)
        if not self._top or not data.startswith(self._top):
            docstring, last_line = old_docstring(self._path, data)
            self._top = b"".join(data.splitlines(keepends=True)[:last_line])
            self.same_wording &= wording(docstring) == self.wording
            if self.wanted:
                mentioned = dangling.mentions(docstring, self.name)
                self.wanted = [name for name in self.wanted if name in mentioned]
        if self.same_wording:
            self._versions.append((commit, blob))
        may_define = self._language.may_define
        if self.wanted and (lines := may_define(data, self.wanted) - self._judged):
            with suppress(RefusedError):
                self._lose(dangling.definitions(self._language.analyse(data)))
                self._judged |= lines

    def join(self, older: Past) -> None:
        """End the trail with what an earlier run found from here back."""
        self._lose(older.lost)
        self._older = older if self.same_wording else Past()

    def past(self, current: bytes, module: Module) -> Past:
        """Return the result. The oldest version that parses stands for its time."""
        lost = sorted(self._lost)
        for commit, blob in reversed([] if self._older.commit else self._versions):
            with suppress(RefusedError):
                data = self._read(blob)
                then = module if data == current else self._language.analyse(data)
                return Past(commit, then.public, then.methods, then.echoes, lost)
        return replace(self._older, lost=lost)

    def _lose(self, defined: Collection[str]) -> None:
        self._lost += [name for name in self.wanted if name in defined]
        self.wanted = [name for name in self.wanted if name not in defined]


def pasts(
    repository: Repository, modules: Mapping[str, Module], cache: Cache
) -> dict[str, Past]:
    """Return the past of each documented file. With HEAD unmoved, git is not run."""
    stamp, boundary = repository.stamp(), repository.boundary()
    found, trails, stamps, keys, earlier = {}, {}, {}, {}, {}
    for path, module in modules.items():
        stamps[path] = digest(stamp, vars(module))
        stored = cache.get("past", repository.top / path, boundary)
        if stored and stored["stamp"] == stamps[path]:
            found[path] = Past(**stored["past"])
            continue
        trail = Trail(path, module, repository.blob)
        keys[path] = digest(trail.wording, trail.wanted)
        if not stored or stored["key"] != keys[path]:
            trails[path] = trail
        elif stored["repository"] != stamp:
            trails[path], earlier[path] = trail, stored
        else:
            found[path] = Past(**stored["past"])
    if not trails:
        return found
    with closing(repository):
        head, committed = repository.head(), repository.committed_files()
        _walk(repository, _at_head(repository, trails, committed), trails, earlier)
        for path, trail in trails.items():
            with suppress(RefusedError):
                current = loading.read(repository.top / path)
                found[path] = past = trail.past(current, modules[path])
                # A new file's past depends on what else is deleted, so it is not kept.
                if path in committed:
                    value = {
                        "repository": stamp,
                        "stamp": stamps[path],
                        "key": keys[path],
                        "head": head,
                        "past": vars(past),
                    }
                    cache.put("past", repository.top / path, boundary, value)
    return found


def old_docstring(path: str, data: bytes) -> tuple[str, int]:
    """Return the docstring of a past version, and the line that it ends on."""
    language = language_of(path)
    try:
        return language.leading_docstring(language.decode(data))
    except RefusedError:
        return "", 0


class Departed:
    """The files that a change deletes: where a new file may have come from.

    Git's own rename detection needs half of the lines to survive, and does not see
    untracked files. Going by the docstring works before and after a commit alike.
    """

    def __init__(self, blobs: Mapping[str, str], read: Callable[[str], bytes]) -> None:
        self._blobs, self._read = blobs, read
        self._by_wording: dict[str, list[str]] = {}
        for path, blob in blobs.items():
            said = wording(old_docstring(path, read(blob))[0])
            self._by_wording.setdefault(said, []).append(path)

    def origin(self, path: str, data: bytes) -> str | None:
        """Return the deleted file that ``path`` is a rename of."""
        docstring, lines = old_docstring(path, data)[0], set(data.splitlines())
        name = PurePosixPath(path).name
        twins = self._by_wording.get(wording(docstring), [])
        twins = [old for old in twins if PurePosixPath(old).name == name] or twins

        def shared(old: str) -> float:
            theirs = set(self._read(self._blobs[old]).splitlines())
            return len(lines & theirs) / (len(lines | theirs) or 1)

        # A short or repeated docstring does not identify a file by itself.
        if len(twins) == 1 and len(docstring.split()) > 2:
            return twins[0]
        best = max((twins or list(self._blobs))[:20], key=shared, default=None)
        return best if best and shared(best) >= 0.4 else None


def _at_head(
    repository: Repository, paths: Iterable[str], committed: Mapping[str, str]
) -> dict[str, list[str]]:
    """Map paths in HEAD to the files that they have become."""
    following = {path: [path] for path in paths if path in committed}
    if new := [path for path in paths if path not in committed]:
        top = repository.top
        deleted = {p: b for p, b in committed.items() if not os.path.lexists(top / p)}
        departed = Departed(deleted, repository.blob)
        for path in new if deleted else []:
            with suppress(RefusedError):
                if origin := departed.origin(path, loading.read(top / path)):
                    following.setdefault(origin, []).append(path)
    return following


def _walk(
    repository: Repository,
    following: dict[str, list[str]],
    trails: Mapping[str, Trail],
    earlier: Mapping[str, Any],
) -> None:
    joins: dict[str, list[str]] = {}
    for path, stored in earlier.items():
        joins.setdefault(stored["head"], []).append(path)
    for commit in repository.log() if following else []:
        for path in joins.get(commit.id, []):
            if path in following.get(path, []):
                trails[path].join(Past(**earlier[path]["past"]))
                following[path].remove(path)
                if not following[path]:
                    del following[path]
        _step(repository, commit, following, trails)
        if not following:
            return


def _step(
    repository: Repository,
    commit: Commit,
    following: dict[str, list[str]],
    trails: Mapping[str, Trail],
) -> None:
    """Show one commit to the trails, and move them to the paths before it."""
    touched = {
        path: following.pop(path) for path in commit.changes if path in following
    }
    departed = None
    for path, owners in touched.items():
        old, new = commit.changes[path]
        for owner in owners:
            trails[owner].see(commit.id, new)
        owners = [owner for owner in owners if trails[owner].is_open]
        origin = path if old else None
        if owners and not old:
            departed = departed or Departed(commit.deleted(), repository.blob)
            origin = departed.origin(path, repository.blob(new))
        if owners and origin:
            following.setdefault(origin, []).extend(owners)
