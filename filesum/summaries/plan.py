"""Decide which files get a docstring. This needs no model."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from filesum.errors import RefusedError
from filesum.languages.record import Module
from filesum.project import atomic
from filesum.project.discovery import File
from filesum.project.observer import Result


@dataclass(frozen=True)
class Job:
    """A file to sum up. Its bytes are read again later, so that memory stays flat."""

    file: File
    content: str  # The digest of the bytes that were judged.
    replaces: str = ""  # Its stale summary.


@dataclass
class Plan:
    """The work to do, and what is already settled about the other files."""

    jobs: list[Job] = field(default_factory=list)
    settled: list[Result] = field(default_factory=list)
    documented: int = 0
    short: int = 0


def make_plan(
    files: Sequence[File],
    modules: Mapping[Path, Module],
    stale: Set[Path],
    writes: bool,
) -> Plan:
    """Sort files into jobs and the rest. The ``stale`` ones are jobs too."""
    plan = Plan()
    for file in files:
        module, is_stale = modules.get(file.path), file.path in stale
        if module is None:
            plan.settled.append(Result(file.path, "skipped", file.skipped))
        elif module.error:
            plan.settled.append(Result(file.path, "refused", module.error))
        elif (module.docstring or "").strip() and not is_stale:
            plan.documented += 1
        elif module.lines < file.config.min_lines and not is_stale:
            plan.short += 1
        elif reason := _reason_to_skip(module, is_stale):
            plan.settled.append(Result(file.path, "skipped", reason))
        else:
            try:
                if writes:
                    atomic.require_writable(file.path)
                plan.jobs.append(Job(file, module.content, module.summary))
            except RefusedError as error:
                plan.settled.append(Result(file.path, "refused", str(error)))
    return plan


def _reason_to_skip(module: Module, is_stale: bool) -> str:
    if module.skip:
        return module.skip
    if module.misplaced:
        return (
            f"misplaced docstring: the string at line {module.position[0]} "
            f"{module.misplaced}; make it a plain string at the top"
        )
    if "missing" in module.ignored and not is_stale:
        return "a comment in it says that it needs no docstring"
    return ""
