"""Fit a map to a number of tokens, dropping the least central detail first."""

import re
from bisect import bisect_left
from dataclasses import replace

from filesum.errors import FilesumError
from filesum.overview.formats import Target, render
from filesum.overview.screen import first_screen
from filesum.overview.survey import Entry, Overview
from filesum.text import counted

_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,3}|\n *|\S")
# Whatever the model writes, a gap is given this much room. So the same modules are
# kept with the model, without it, and by --check.
_STAND_IN = " ".join(["word"] * 24)
_KEEP_NAMES = 10


def count_tokens(text: str) -> int:
    """Estimate on the high side, so that no tokenizer is needed."""
    return len(_PIECE.findall(text)) + len(text.encode()) - len(text)


def fit(overview: Overview, target: Target, tokens: int) -> Overview:
    """Return the fullest map within ``tokens``."""
    starts = {path for _, path in overview.entry_points}
    order = sorted(
        overview.entries,
        key=lambda e: (
            not e.is_test,
            not e.is_aside,
            e.path in starts,
            e.importers,
            len(e.imports),
            -e.path.count("/"),
        ),
    )
    tests = [entry for entry in order if entry.is_test]
    rest = order[len(tests) :]
    half = len(rest) // 2
    has_screen = target.format != "json" and first_screen(overview)
    cuts = [
        *(("test", entry.path) for entry in tests),
        *(("names", entry.path) for entry in rest[:-_KEEP_NAMES] if entry.names),
        *(("module", entry.path) for entry in rest[:half]),
        *([("diagram", "")] if target.format == "markdown" else []),
        *(("module", entry.path) for entry in rest[half:-_KEEP_NAMES]),
        *([("folders", "")] if has_screen else []),
        *(("module", entry.path) for entry in rest[half:][-_KEEP_NAMES:]),
        *(("start", path) for _, path in reversed(overview.entry_points)),
    ]

    def size(count: int) -> int:
        cut = _without(overview, set(cuts[:count]), tokens)
        return count_tokens(
            render(replace(cut, entries=[*map(_filled, cut.entries)]), target)
        )

    count = 0
    if size(0) > tokens:
        count = bisect_left(
            range(len(cuts)), True, lo=1, key=lambda n: size(n) <= tokens
        )
    if size(count) > tokens:
        raise FilesumError(f"--max-tokens {tokens} is too few: it takes {size(count)}.")
    return _without(overview, set(cuts[:count]), tokens)


def _filled(entry: Entry) -> Entry:
    if entry.origin == "missing":
        return replace(entry, origin="generated", summary=_STAND_IN)
    return entry


def _without(overview: Overview, cuts: set[tuple[str, str]], tokens: int) -> Overview:
    if not cuts:
        return overview
    paths = {
        kind: {path for each, path in cuts if each == kind}
        for kind in ("test", "names", "module", "start", "diagram", "folders")
    }
    gone = paths["test"] | paths["module"]
    said = [
        prefix + counted(len(dropped), noun)
        for prefix, dropped, noun in [
            ("", paths["test"], "test module"),
            ("", paths["module"], "less central module"),
            ("the names in ", paths["names"] - gone, "module"),
            ("", paths["start"], "entry point"),
        ]
        if dropped
    ] + ["the diagram"] * len(paths["diagram"])
    said += ["the list of folders"] * len(paths["folders"])
    return replace(
        overview,
        entries=[
            replace(entry, names=()) if entry.path in paths["names"] else entry
            for entry in overview.entries
            if entry.path not in gone
        ],
        others=overview.others
        + [
            replace(e, origin="none", summary="")
            for e in overview.entries
            if e.path in gone
        ],
        entry_points=[p for p in overview.entry_points if p[1] not in paths["start"]],
        has_diagram=not paths["diagram"],
        has_screen=not paths["folders"],
        left_out=f"Left out to fit {tokens} tokens: {', '.join(said)}.",
    )
