"""Decide which files get a docstring. This needs no model."""

from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, field
from pathlib import Path

from filesum.errors import RefusedError
from filesum.languages.record import NO_CODE, Module
from filesum.project import atomic
from filesum.project.discovery import File
from filesum.project.observer import Result
from filesum.summaries.packages import INIT


@dataclass(frozen=True)
class Rot:
    """What `check` holds against a docstring."""

    is_stale: bool = False
    lost_in_summary: tuple[str, ...] = ()  # Dangling names.
    lost_below: tuple[str, ...] = ()


@dataclass(frozen=True)
class Wishes:
    """What the user asks for, beyond a line for each long file that has none."""

    named: Set[Path] = frozenset()  # The files that they named one by one.
    rotten: Mapping[Path, Rot] = field(default_factory=dict)  # To be refreshed.
    force: bool = False


@dataclass(frozen=True)
class Job:
    """A file to sum up. Its bytes are read again later, so that memory stays flat."""

    file: File
    content: str  # The digest of the bytes that were judged.
    replaces: str | None = None  # The summary of its docstring, if it has one.
    rot: Rot | None = None
    is_empty: bool = False  # A package's file with no code.


@dataclass
class Plan:
    """The work to do, and what is already settled about the other files."""

    jobs: list[Job] = field(default_factory=list)
    settled: list[Result] = field(default_factory=list)
    documented: int = 0
    short: int = 0


def make_plan(
    files: Sequence[File], modules: Mapping[Path, Module], wishes: Wishes, writes: bool
) -> Plan:
    """Sort files into jobs and the rest."""
    plan = Plan()
    for file in files:
        if (module := modules.get(file.path)) is None:
            plan.settled.append(Result(file.path, "skipped", file.skipped))
            continue
        rot, is_package = wishes.rotten.get(file.path), file.path.name == INIT
        is_documented = bool((module.docstring or "").strip())
        is_due = module.lines >= file.config.min_lines or (
            file.path in wishes.named and (is_package or wishes.force)
        )
        if module.error:
            plan.settled.append(Result(file.path, "refused", module.error))
        elif is_documented and not (rot or (wishes.force and is_due)):
            plan.documented += 1
        elif not (is_due or rot):
            plan.short += 1
        elif reason := _reason_to_skip(file, module, is_documented) or (
            "" if wishes.force else _past_mending(rot)
        ):
            plan.settled.append(Result(file.path, "skipped", reason))
        else:
            try:
                if writes:
                    atomic.require_writable(file.path)
            except RefusedError as error:
                plan.settled.append(Result(file.path, "refused", str(error)))
                continue
            old = module.summary if is_documented else None
            plan.jobs.append(Job(file, module.content, old, rot, bool(module.skip)))
    return plan


def _reason_to_skip(file: File, module: Module, is_documented: bool) -> str:
    if module.skip and not (file.path.name == INIT and module.skip == NO_CODE):
        return module.skip
    if module.misplaced:
        return (
            f"misplaced docstring: the string at line {module.position[0]} "
            f"{module.misplaced}; make it a plain string at the top"
        )
    if "missing" in module.ignored and not is_documented:
        return "a comment in it says that it needs no docstring"
    if "missing" in file.config.ignored_in(file.path) and not is_documented:
        return "`per-file-ignores` says that it needs no docstring"
    return ""


def _past_mending(rot: Rot | None) -> str:
    """Say why a new summary would cost a person's words, and mend nothing."""
    if rot and not (rot.is_stale or rot.lost_in_summary):
        return left_dangling(rot)
    return ""


def left_dangling(rot: Rot) -> str:
    """Say what is wrong with the part of a docstring that is never replaced."""
    return (
        f"the text below its summary names {', '.join(rot.lost_below)}, which no "
        "longer exists; edit that by hand"
    )
