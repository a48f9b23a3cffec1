"""Write findings a line each, in the form that editors and terminals link."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from filesum.findings.finding import Coverage, Finding
from filesum.text import shown


def lines(findings: Sequence[Finding]) -> list[str]:
    """Return the findings. Errors are no part of this format."""
    return [
        f"{leading(f.path)}:{f.line}:{f.column}: "
        f"{f.code} {'[*] ' * f.fixable}{f.message}"
        for f in findings
    ]


def leading(path: Path) -> str:
    """Return a path that can begin a line, where ``::`` is a CI runner's command."""
    name = shown(path)
    return f"./{name}" if name.lstrip().startswith("::") else name


def counts(findings: Sequence[Finding]) -> list[dict[str, Any]]:
    """Return how many findings each rule has, the commonest first."""
    every = Counter((f.code, f.rule) for f in findings)
    fixable = Counter(f.code for f in findings if f.fixable)
    return [
        {"code": code, "rule": rule, "count": count, "fixable": fixable[code]}
        for (code, rule), count in sorted(every.items(), key=lambda i: (-i[1], i[0]))
    ]


def statistics(findings: Sequence[Finding]) -> list[str]:
    """Return the counts as a table."""
    rows = counts(findings)
    width = len(str(rows[0]["count"])) if rows else 0
    return [
        f"{r['count']:{width}}  {r['code']}  {r['rule']}{' [*]' * bool(r['fixable'])}"
        for r in rows
    ]


def coverage(found: Coverage, least: float | None) -> str:
    """Return the figure, rounded down, so that 100% means every file."""
    tenths = 1000 * found.documented // found.total if found.total else 1000
    figure = f"Coverage: {tenths / 10:.1f}% ({found.documented:,} of {found.total:,})"
    if least is None:
        return f"{figure}."
    verdict = "under" if found.percent < least else "which meets"
    return f"{figure}, {verdict} {least:g}%."
