"""Find docstrings that fit a neighbour far better than their own file.

Shared words pick one rival cheaply. Only then is the model asked about the two.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filesum.checks import stale
from filesum.checks.rivals import Rivals
from filesum.checks.run import Finding, Outcome, advice
from filesum.cli.terminal import progress, shown
from filesum.errors import RefusedError
from filesum.findings.baseline import Entry
from filesum.languages.python import parsing, syntax
from filesum.languages.python.analysis import GENERATED, NOTEBOOK, Module
from filesum.languages.python.roles import speaks_for_package
from filesum.model.inputs import Source
from filesum.project.cache import Cache
from filesum.project.discovery import File
from filesum.project.loading import load
from filesum.summaries.suggester import Suggester

RULE = "mismatched"
# Nats. benchmarks/swaps.py sets this on dev, for the shipped weights.
THRESHOLD = 7.0


@dataclass(frozen=True)
class Suspect:
    """A file whose summary is ``gap`` nats likelier on its rival than on itself."""

    file: File
    module: Module
    rival: str
    gap: float


def add(outcome: Outcome, files: Sequence[File], cache: Cache) -> None:
    """Apply the rule to the files that a check has read."""
    subjects = []
    for file in files:
        if file.path in outcome.judged and RULE in file.config.rules:
            with suppress(RefusedError):
                _, module = load(file.path, cache)
                if RULE not in module.ignored:
                    outcome.judged[file.path] |= {RULE}
                    subjects.append((file, module))
    found = suspects(subjects, cache)
    outcome.findings += [_finding(each) for each in found if each.gap > THRESHOLD]
    outcome.findings.sort(key=lambda finding: finding.file.path.parts)


def suspects(
    subjects: Sequence[tuple[File, Module]], cache: Cache
) -> Iterator[Suspect]:
    """Yield each long file whose summary shares more words with a neighbour."""
    folders: dict[Path, list[tuple[File, Module]]] = {}
    for file, module in subjects:
        if (
            module.summary
            and module.lines >= file.config.min_lines
            and module.skip not in (GENERATED, NOTEBOOK)
            and not speaks_for_package(file.path.name)
        ):
            folders.setdefault(file.path.parent, []).append((file, module))
    suggester = Suggester(cache)
    with progress("Comparing", sum(map(len, folders.values()))) as advance:
        for folder, members in folders.items():
            codes = _codes(folder, {file.path for file, _ in members})
            rivals = Rivals(codes)
            for file, module in members:
                name, summary = file.path.name, module.summary
                if name in codes and (rival := rivals.of(name, summary)):
                    path = PurePosixPath(file.relative)
                    both = [
                        Source(codes[each], str(path.with_name(each)))
                        for each in (name, rival)
                    ]
                    model = suggester.summarizer(file)
                    own, theirs = model.fit(file.path, summary, both, cache)
                    yield Suspect(file, module, rival, theirs - own)
                advance()


def _codes(folder: Path, subjects: set[Path]) -> dict[str, str]:
    """Return the folder's readable files by name, without their docstrings."""
    codes = {}
    for path in sorted({*folder.glob("*.py"), *subjects}):
        with suppress(RefusedError):
            if not path.is_symlink():
                text = parsing.decode(parsing.read(path))
                codes[path.name] = syntax.without_module_docstring(text)
    return codes


def _finding(each: Suspect) -> Finding:
    file, wording = each.file, stale.wording(each.module.docstring or "")
    message = (
        f"Mismatched docstring: it fits {shown(file.path.with_name(each.rival))} far "
        f"better than this file. Edit it, or run {advice('accept --semantic', file)}"
    )
    return Finding(file, each.module, message, Entry(file.relative, RULE, wording))
