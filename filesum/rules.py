"""The rules of ``filesum check``, by name and code."""

from collections.abc import Iterable

CODES = {
    "missing": "FS001",
    "misplaced": "FS002",
    "dangling": "FS003",
    "stale": "FS004",
    "mismatched": "FS005",
    "lost-path": "FS006",
    "lost-module": "FS007",
    "lost-option": "FS008",
    "lost-definition": "FS009",
    "lost-class": "FS010",
}
# The rules that a change to another file can break.
ACROSS_FILES = frozenset({"lost-path", "lost-module", "lost-option", "lost-definition"})


def named(selectors: Iterable[str]) -> frozenset[str]:
    """Return the rules that names, codes or ``all`` stand for."""
    wanted = {selector.strip().lower() for selector in selectors}
    return frozenset(
        rule
        for rule, code in CODES.items()
        if wanted & {rule, code.lower(), "fs", "all"}
    )
