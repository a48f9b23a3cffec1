"""Replay git histories, and count the alarms that ``filesum check`` would raise.

    python benchmarks/alarms.py CLONE... [--events FILE]

Each clone's folder name is its name in alarm_labels.tsv. An alarm counts once: the
replay accepts it, as a user would. A rewrite is a commit that changes the subject
of a summary, in a file whose public names have changed since it was written.
"""

import argparse
import csv
import json
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

from filesum.checks import stale
from filesum.checks.history import Departed, Trail, old_docstring
from filesum.checks.subject import Past
from filesum.checks.subject import wording as wording_of
from filesum.errors import RefusedError
from filesum.languages.python.analysis import analyse, count_echoes
from filesum.languages.record import GENERATED, NOTEBOOK, Module
from filesum.project.repository import Repository
from filesum.sentences import first_sentence, topic

LABELS = Path(__file__).with_name("alarm_labels.tsv")
# A finding can only appear in a commit that changes one of these, or the docstring.
BINDINGS = re.compile(
    rb"\n(?:[ \t]*(?:async def|def|class) \w+|\w+(?= *[=:])"
    rb"|(?:from|import) .*|    \w+,$)",
    re.MULTILINE,
)


@dataclass
class Followed:
    """One file's versions so far, and what the last check made of them."""

    versions: list[tuple[str, str]] = field(default_factory=list)
    signature: object = None
    last: tuple[object, int, Past] | None = None
    accepted: dict[tuple[str, str], list[str]] = field(default_factory=dict)


def replay(repository: Repository, most: int) -> Iterator[dict[str, Any]]:
    """Yield an event for each of the last commits, and each alarm and rewrite."""
    read = lru_cache(512)(repository.blob)
    commits = [commit for commit in repository.log() if commit.changes][::-1]
    files: dict[str, Followed] = {}
    for number, commit in enumerate(commits):
        counts, departed = number >= len(commits) - most, None
        if counts:
            yield {"kind": "commit"}
        for path, (old, new) in commit.changes.items():
            if new and not old:
                departed = departed or Departed(commit.deleted(), read)
                origin = files.get(departed.origin(path, read(new)) or "", Followed())
                files[path] = replace(origin, versions=[*origin.versions], last=None)
            if new:
                files[path].versions.append((commit.id, new))
            if new and counts:
                for event in examine(path, files[path], read):
                    yield {"commit": commit.id[:10], "path": path, **event}


def examine(path: str, file: Followed, read: Any) -> Iterator[dict[str, Any]]:
    """Yield the events of a file's newest version."""
    data = read(file.versions[-1][1])
    docstring = old_docstring(path, data)[0]
    signature = docstring, set(BINDINGS.findall(data))
    if not docstring or signature == file.signature:
        return
    file.signature = signature
    try:
        module = analyse(data)
    except RefusedError:
        return
    if module.skip in (GENERATED, NOTEBOOK):
        return
    previous = (
        old_docstring(path, read(file.versions[-2][1]))[0] if file.versions[1:] else ""
    )
    before, after = topic(first_sentence(previous)), topic(module.summary)
    if before and len(before & after) <= len(before | after) / 2:
        code = data.decode(errors="replace").replace(docstring, "") + previous
        kept = replace(
            module,
            docstring=previous,
            summary=first_sentence(previous),
            echoes=count_echoes(previous, code),
        )
        past = trace(path, file, kept, read, len(file.versions) - 1)
        if past.commit and past.public.keys() != module.public.keys():
            found = bool(past.lost or stale.staleness(past, kept, Path(path).stem))
            yield describe("rewrite", past, kept) | {
                "found": found,
                "new": module.summary,
            }
    past = trace(path, file, module, read, len(file.versions))
    wording = wording_of(docstring)
    if set(past.lost) - set(file.accepted.get(("dangling", wording), [])):
        file.accepted["dangling", wording] = past.lost
        yield describe("dangling", past, module)
    names = file.accepted.get(("stale", wording))
    if stale.staleness(past, module, Path(path).stem) and (
        names is None or stale.turnover(dict.fromkeys(names, 1), module)
    ):
        file.accepted["stale", wording] = list(module.public)
        yield describe("stale", past, module)


def trace(path: str, file: Followed, module: Module, read: Any, end: int) -> Past:
    """Walk back from a version as check does, joining the last walk like its cache."""
    trail = Trail(path, module, read)
    key = trail.wording, tuple(trail.wanted)
    for index in reversed(range(end)):
        if file.last and file.last[:2] == (key, index):
            trail.join(file.last[2])
            break
        trail.see(*file.versions[index])
        if not trail.is_open:
            break
    past = trail.past(read(file.versions[-1][1]), module)
    file.last = key, end - 1, past
    return past


def describe(kind: str, past: Past, module: Module) -> dict[str, Any]:
    """Return what is needed to judge an event."""
    return {"kind": kind, "past": vars(past), "module": vars(module)}


def main() -> None:
    """Print a row for each repository, then precision and recall on the labels."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--commits", type=int, default=2500)
    parser.add_argument("--events", type=Path, help="save every event as JSONL")
    arguments = parser.parse_args()
    with LABELS.open() as handle:
        labels = {
            (row["repository"], row["commit"], row["path"], row["kind"]): row["label"]
            for row in csv.DictReader(handle, delimiter="\t")
        }
    total: Counter[str] = Counter()
    saved = []
    print("| repository | at | commits | dangling | stale | per 100 commits |")
    for clone in arguments.clones:
        repository, counts = Repository(clone.resolve()), Counter[str]()
        for event in replay(repository, arguments.commits):
            counts[kind := event["kind"]] += 1
            if kind != "commit":
                saved.append(json.dumps({"repository": clone.name, **event}) + "\n")
                label = labels.get((clone.name, event["commit"], event["path"], kind))
                counts[f"{kind}, {label or 'unlabelled'}"] += 1
                counts[f"{kind}, {label}, found"] += event.get("found", False)
        rate = 100 * (counts["dangling"] + counts["stale"]) / counts["commit"]
        print(
            f"| {clone.name} | {repository.head()[:8]} | {counts['commit']} | "
            f"{counts['dangling']} | {counts['stale']} | {rate:.2f} |",
            flush=True,
        )
        total += counts
    for name, count in sorted(total.items()):
        print(f"{name}: {count}")
    if arguments.events:
        arguments.events.write_text("".join(saved))


if __name__ == "__main__":
    main()
