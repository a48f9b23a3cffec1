"""Apply the rules to files."""

import shlex
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from filesum.checks import history, stale
from filesum.cli.terminal import shown
from filesum.errors import RefusedError
from filesum.findings.baseline import Baseline, Entry
from filesum.languages.python.analysis import GENERATED, NOTEBOOK, Module
from filesum.project.cache import Cache
from filesum.project.config import git_top
from filesum.project.discovery import File
from filesum.project.loading import load, preload
from filesum.project.repository import GitUnavailableError, Repository

HISTORY_RULES = frozenset({"dangling", "stale"})
_NAMES_SHOWN = 5


@dataclass(frozen=True)
class Finding:
    """One broken rule, and the entry that would accept it."""

    file: File
    module: Module
    message: str
    entry: Entry


@dataclass
class Outcome:
    """All that a check found, and what it could not look at."""

    findings: list[Finding] = field(default_factory=list)
    refused: list[tuple[File, str]] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    judged: dict[Path, frozenset[str]] = field(default_factory=dict)  # Rules, by file.


def check(files: Sequence[File], cache: Cache) -> Outcome:
    """Find every broken rule that needs no model, accepted or not."""
    outcome = Outcome()
    documented: dict[Path, list[tuple[File, Module]]] = {}
    preload((file.path for file in files if not file.skipped), cache)
    for file in files:
        if file.skipped:
            continue
        try:
            _, module = load(file.path, cache)
        except RefusedError as error:
            outcome.refused.append((file, str(error)))
            continue
        active = file.config.rules - {"mismatched", *module.ignored}
        outcome.judged[file.path] = active
        if module.skip in (GENERATED, NOTEBOOK):
            continue
        if not (module.docstring or "").strip():
            outcome.findings += _absence(file, module)
        elif active & HISTORY_RULES:
            documented.setdefault(file.top, []).append((file, module))
    for top, group in documented.items():
        pasts, gap = _read_history(top, group, cache)
        if (
            gap
            and (note := f"dangling and stale docstrings {gap}") not in outcome.notes
        ):
            outcome.notes.append(note)
        for file, module in group:
            if past := pasts.get(file.relative):
                outcome.findings += _drift(file, module, past)
    outcome.findings = sorted(
        (f for f in outcome.findings if f.entry.rule in outcome.judged[f.file.path]),
        key=lambda finding: finding.file.path.parts,
    )
    if outcome.notes:
        outcome.judged = {p: r - HISTORY_RULES for p, r in outcome.judged.items()}
    return outcome


def unaccepted(findings: Sequence[Finding]) -> list[Finding]:
    """Drop the findings that the baseline covers."""
    baselines = {top: Baseline(top) for top in {f.file.top for f in findings}}
    return [
        finding
        for finding in findings
        if not any(
            _covers(entry, finding)
            for entry in baselines[finding.file.top].matching(finding.entry)
        )
    ]


def accept(outcome: Outcome, tops: set[Path], folders: Sequence[Path]) -> None:
    """Record the findings, in place of what was recorded for the files just judged.

    Entries of deleted files go only when they were under one of ``folders``.
    """
    for top in tops:
        baseline = Baseline(top)
        kept = {
            entry
            for entry in baseline.entries
            if entry.rule not in outcome.judged.get(top / entry.path, ())
            and not (
                any(map((top / entry.path).is_relative_to, folders))
                and baseline.is_orphan(entry)
            )
        }
        baseline.write(kept | {f.entry for f in outcome.findings if f.file.top == top})


def _covers(entry: Entry, finding: Finding) -> bool:
    if entry.rule == "stale":
        return not stale.turnover(dict.fromkeys(entry.names, 1), finding.module)
    return set(finding.entry.names) <= set(entry.names)


def _read_history(
    top: Path, group: Sequence[tuple[File, Module]], cache: Cache
) -> tuple[dict[str, stale.Past], str]:
    """Return the files' pasts, and what is lacking from them."""
    if git_top(top) != top:
        return {}, "were not checked: there is no git history here"
    repository = Repository(top)
    try:
        pasts = history.pasts(repository, {f.relative: m for f, m in group}, cache)
    except GitUnavailableError as error:
        return {}, f"were not checked: {error}"
    if repository.boundary():
        return pasts, (
            "were checked only as far back as this shallow clone goes; "
            "run `git fetch --unshallow`"
        )
    return pasts, ""


def _absence(file: File, module: Module) -> Iterator[Finding]:
    if module.skip:
        return
    if module.misplaced:
        message = (
            f"Misplaced docstring: this string {module.misplaced}, so Python ignores "
            f"it. Make it a plain string at the top, or run {advice('accept', file)}"
        )
        yield Finding(file, module, message, Entry(file.relative, "misplaced"))
    elif module.lines >= file.config.min_lines:
        lowered = f" --min-lines {file.config.min_lines}" if module.lines < 100 else ""
        message = (
            f"{'Missing' if module.docstring is None else 'Empty'} module docstring in "
            f"a file of {module.lines} lines. "
            f"Run {advice('summarize' + lowered, file)}"
        )
        yield Finding(file, module, message, Entry(file.relative, "missing"))


def _drift(file: File, module: Module, past: stale.Past) -> Iterator[Finding]:
    def finding(rule: str, message: str, names: Sequence[str]) -> Finding:
        wording = stale.wording(module.docstring or "")
        entry = Entry(file.relative, rule, wording, tuple(sorted(names)))
        return Finding(file, module, message, entry)

    if past.lost:
        message = (
            f"Dangling docstring: it names {_listed(past.lost)}, which this file no "
            f"longer has. Edit it, or run {advice('accept', file)}"
        )
        yield finding("dangling", message, past.lost)
    if drift := stale.staleness(past, module, file.path.stem):
        message = (
            f"Stale docstring: it dates from {past.commit[:8]}. Gone since: "
            f"{_listed(drift.gone)}. New: {_listed(drift.came) or 'nothing'}. Run "
            f"{advice('summarize --refresh', file)}, or {advice('accept', file)}"
        )
        yield finding("stale", message, list(module.public))


def _listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_SHOWN
    return ", ".join(names[:_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def advice(name: str, file: File) -> str:
    """Return the command to run on the file, quoted for a shell."""
    path = shown(file.path)
    return f"`filesum {name} {shlex.quote('./' + path if path[0] == '-' else path)}`"
