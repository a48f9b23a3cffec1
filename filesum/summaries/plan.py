"""Decide which files get a docstring. This needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from filesum.checks import run
from filesum.errors import RefusedError
from filesum.languages.python import splice
from filesum.languages.python.analysis import Module
from filesum.project.cache import Cache, digest
from filesum.project.discovery import File
from filesum.project.loading import load, preload


@dataclass(frozen=True)
class Job:
    """A file to sum up. Its bytes are read again later, so that memory stays flat."""

    file: File
    content: str  # The digest of the bytes that were judged.
    replaces: str = ""  # Its stale summary.


@dataclass(frozen=True)
class Result:
    """What happened to one file. ``text`` is the new line, or else the reason."""

    file: File
    status: Literal["wrote", "skipped", "refused"]
    text: str
    replaced: str = ""
    old: bytes = b""
    new: bytes = b""


@dataclass
class Plan:
    """The work to do, and what is already settled about the other files."""

    jobs: list[Job] = field(default_factory=list)
    settled: list[Result] = field(default_factory=list)
    documented: int = 0
    short: int = 0
    notes: list[str] = field(default_factory=list)


def make_plan(files: Sequence[File], cache: Cache, refresh: bool, writes: bool) -> Plan:
    """Sort files into jobs and the rest. With ``refresh``, stale ones are jobs too."""
    plan, stale = Plan(), set()
    if refresh:
        outcome = run.check(files, cache)
        findings = run.unaccepted(outcome.findings)
        stale = {each.file.path for each in findings if each.entry.rule == "stale"}
        plan.notes = outcome.notes
    preload((file.path for file in files if not file.skipped), cache)
    for file in files:
        if file.skipped:
            plan.settled.append(Result(file, "skipped", file.skipped))
            continue
        try:
            data, module = load(file.path, cache)
            is_stale = file.path in stale
            if (module.docstring or "").strip() and not is_stale:
                plan.documented += 1
            elif module.lines < file.config.min_lines and not is_stale:
                plan.short += 1
            elif reason := _reason_to_skip(module, is_stale):
                plan.settled.append(Result(file, "skipped", reason))
            else:
                if writes:
                    splice.require_writable(file.path)
                plan.jobs.append(Job(file, digest(data), module.summary))
        except RefusedError as error:
            plan.settled.append(Result(file, "refused", str(error)))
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
