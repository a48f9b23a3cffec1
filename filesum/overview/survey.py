"""Gather what the map shows: projects, modules, and who leans on whom."""

import os
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Literal

from filesum.languages.python.imports import Graph, dotted, folder_of
from filesum.languages.python.packaging import Project, read_project
from filesum.languages.python.roles import is_test
from filesum.languages.record import GENERATED, Module
from filesum.project.config import read_pyproject
from filesum.project.discovery import File
from filesum.project.loading import read

_ASIDE = re.compile(r"(?:^|/)(?:examples?|docs?|docs_src|samples?|demos?|benchmarks?)/")
_CHORES = re.compile(r"(?:release|ci|tools?|utils|maint\w*)/")
_NAMES = 5
_SCRIPTS = 4
_SUMMARY_CHARACTERS = 200


@dataclass(frozen=True)
class Entry:
    """One module. ``summary`` holds the cause when ``origin`` is "error"."""

    path: str  # POSIX, from the map's top.
    name: str
    project: str  # The folder of its project.
    root: str  # The folder that it is imported from.
    summary: str
    origin: Literal["docstring", "generated", "missing", "none", "error"]
    names: tuple[str, ...]
    imports: tuple[str, ...]
    importers: int  # Tests do not count.
    is_test: bool
    is_aside: bool  # An example, or the like.


@dataclass(frozen=True)
class Overview:
    """A map, before it has a format."""

    top: Path
    title: Project
    projects: dict[str, Project]  # By folder.
    entries: list[Entry]  # The long or documented modules.
    entry_points: list[tuple[str, str]]  # (how it is started, path)
    others: list[Entry]  # The rest. They count for the diagram.
    has_diagram: bool = True
    left_out: str = ""


def survey(
    files: Sequence[File], records: Mapping[Path, Module], start: Path
) -> Overview:
    """Relate the files. ``start`` is the top of the map when there are none."""
    top = Path(os.path.commonpath({file.top for file in files} or {start}))
    by_path = {f.path.relative_to(top).as_posix(): f for f in files if not f.skipped}
    modules = {path: records[file.path] for path, file in by_path.items()}
    projects: dict[str, Project] = {}

    @cache
    def home(folder: str) -> str:
        at = top / folder
        if not is_test(folder + "/") and (
            project := read_project(at, read_pyproject(at), read)
        ):
            projects[folder] = project
            return folder
        return folder and home(folder_of(folder))

    homes = {path: home(folder_of(path)) for path in modules}
    roots = {path: _root(path, homes[path], modules) for path in modules}
    graph = Graph(modules, roots)
    uses = {path: set(graph.imports(path)) for path in modules}
    tests = {p for p in modules if is_test(p.removeprefix(homes[p]).lstrip("/"))}
    imports = {path: sorted({file for file, _ in used}) for path, used in uses.items()}
    importers = Counter(
        f for path in modules if path not in tests for f in imports[path]
    )
    popularity = Counter(use for used in uses.values() for use in used)
    entries: list[Entry] = []
    others: list[Entry] = []
    for path, module in modules.items():
        entry = Entry(
            path,
            dotted(path, roots[path]),
            homes[path],
            roots[path],
            *_summary(module, by_path[path].config.min_lines),
            _main_names({n: popularity[path, n] for n in _public(module)}),
            tuple(imports[path]),
            importers[path],
            path in tests,
            bool(_ASIDE.search(path)),
        )
        is_long = module.lines >= by_path[path].config.min_lines
        (entries if is_long or entry.summary or module.docstring else others).append(
            entry
        )
    home("")  # A workspace may have no module of its own.
    title = _title(projects, entries + others)
    overview = Overview(top, title, projects, entries, [], others)
    return replace(overview, entry_points=_entry_points(overview, graph, modules))


def _root(path: str, home: str, modules: dict[str, Module]) -> str:
    for name in ("src", "lib", "python"):
        root = f"{home}/{name}".lstrip("/")
        if path.startswith(root + "/") and f"{root}/__init__.py" not in modules:
            return root
    return home


def _summary(
    module: Module, min_lines: int
) -> tuple[str, Literal["docstring", "missing", "none", "error"]]:
    if module.error:
        # Advice and Python's version would make the page differ between machines.
        return re.split(r" \(parsed|; ", module.error)[0], "error"
    if module.summary:
        cut = shorten(module.summary, _SUMMARY_CHARACTERS, placeholder=" …")
        return cut, "docstring"
    wanted = module.lines >= min_lines and module.skip not in (GENERATED, "no code")
    return "", "missing" if wanted else "none"


def _public(module: Module) -> list[str]:
    exported = [name for name in module.exported if name.isidentifier()]
    public = [name for name in module.public if name != "TYPE_CHECKING"]
    return list(dict.fromkeys(exported)) or public


def _main_names(uses: dict[str, int]) -> tuple[str, ...]:
    """The most imported first, then classes. Editing a body changes nothing here."""
    return tuple(sorted(uses, key=lambda n: (-uses[n], not n[0].isupper()))[:_NAMES])


def _title(projects: dict[str, Project], entries: list[Entry]) -> Project:
    """The checkout's folder is no name: it differs from one clone to the next."""
    main = {entry.project for entry in entries if not entry.is_test}
    if project := projects.get(main.pop() if len(main) == 1 else ""):
        return project
    packages = [e for e in entries if e.path.endswith("/__init__.py") and not e.is_test]
    packages = [e for e in packages if "." not in e.name and not e.is_aside]
    if len(packages) == 1 and not projects:
        return Project(packages[0].name, packages[0].summary, {})
    return Project("Repository map", "", {})


def _entry_points(
    overview: Overview, graph: Graph, modules: dict[str, Module]
) -> list[tuple[str, str]]:
    everything = sorted(
        overview.entries + overview.others, key=lambda entry: entry.path
    )
    main = [entry for entry in everything if not entry.is_test and not entry.is_aside]
    found = [
        (command, path)
        for folder, project in sorted(overview.projects.items())
        for command, module in project.commands.items()
        if (path := graph.find(module, folder)) and not _ASIDE.search(path)
    ]
    for entry in main:
        package, _, last = entry.name.rpartition(".")
        if last == "__main__" and package:
            found.append((f"python -m {package}", entry.path))
        elif entry.path.endswith("/__init__.py") and not package and entry.imports:
            found.append((f"import {entry.name}", entry.path))
    # Within a package, a main guard is mostly a demo.
    scripts = [
        entry
        for entry in main
        if modules[entry.path].is_script
        and not entry.importers
        and entry.path not in {path for _, path in found}
        and entry.name != "setup"
        and not (found and _CHORES.match(entry.path))
        and not (found and f"{folder_of(entry.path)}/__init__.py" in modules)
    ]
    scripts.sort(key=lambda entry: (-len(entry.imports), entry.path.count("/")))
    return found + [
        (f"python {entry.path}", entry.path) for entry in scripts[:_SCRIPTS]
    ]
