"""Write a map as markdown, llms.txt or JSON."""

import html
import json
import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from textwrap import shorten
from urllib.parse import quote

from filesum.languages.structure import folder_of, folders_above
from filesum.overview.diagram import draw
from filesum.overview.screen import about, first_screen
from filesum.overview.survey import Entry, Folder, Overview
from filesum.text import counted, printable

JSON_FORMAT = 1
JSON_ROWS = {
    "projects": ("folder", "name", "description"),
    "entry_points": ("run", "path"),
    "folders": ("path", "summary", "modules", "is_test"),
    "modules": (
        "path", "name", "project", "summary", "origin", "names", "imports",
        "importers", "is_test",
    ),
}  # fmt: skip
NAMES = ("markdown", "llms", "json")
SIGNATURE = "Made by `filesum docs`"
_CENTRAL = 8
_HOLDS = 4
_SCREEN_CHARACTERS = 80
MISSING = "*(no docstring)*"
LISTS = ("each long or documented module", "every module")
Item = Entry | Folder


@dataclass(frozen=True)
class Target:
    """The format to write, and where the text will stand."""

    format: str
    top: Path  # The map's.
    folder: Path  # Links start here.
    is_section: bool = False  # Part of someone's page, so under their title.

    def link(self, label: str, path: str) -> str:
        """Return a relative markdown link."""
        return f"[{escape(label)}]({self.address(path)})"

    def address(self, path: str) -> str:
        """Return the relative URL of a file."""
        way = os.path.relpath(f"{self.top}/{path}", self.folder)
        return quote(os.fsencode(way.replace(os.sep, "/")))


def render(overview: Overview, target: Target) -> str:
    """Return the whole text."""
    if target.format == "json":
        return json.dumps(_as_json(overview), indent=1) + "\n"
    blocks = (_llms if target.format == "llms" else _markdown)(overview, target)
    return "\n\n".join(filter(None, blocks)) + "\n"


def escape(text: str) -> str:
    """Make text inert in markdown and in the HTML that it may hold."""
    special = r"[\\`*\[\]|~$#]|(?<![^\W_])_|_(?![^\W_])"
    return html.escape(re.sub(special, r"\\\g<0>", printable(text)), quote=False)


def central(overview: Overview) -> list[Entry]:
    """Return the modules that the rest leans on most."""
    starts = {path for how, path in overview.entry_points if how.startswith("import ")}
    pool = overview.entries + ([] if overview.left_out else overview.others)
    pool = [e for e in pool if e.importers and not e.is_test and e.path not in starts]
    pool = [entry for entry in pool if not entry.is_aside] or pool
    return sorted(pool, key=lambda entry: (-entry.importers, entry.path))[:_CENTRAL]


def _markdown(overview: Overview, target: Target) -> Iterator[str]:
    mark = "##" if target.is_section else "#"
    yield from _opening(overview, mark)
    if screen := _screen(overview, target, "  "):
        yield f"{mark}# Folders\n\n{screen}"
    starts, leaned_on = _start_here(overview, target)
    if starts or leaned_on:
        yield f"{mark}# Start here"
        yield starts and f"Entry points:\n\n{starts}"
        yield leaned_on and f"The rest leans most on:\n\n{leaned_on}"
    if overview.has_diagram and (diagram := draw(overview)):
        yield f"{mark}# Imports"
        yield "\n".join(["```mermaid", *diagram.lines, "```"])
        yield diagram.caption
    items = _items(overview)
    for home, part in _by_project(items):
        project = overview.projects.get(home)
        if project and project != overview.title:
            yield f"{mark}# {escape(project.name)} ({escape(home)}/)"
            yield escape(project.description)
        else:
            yield f"{mark}# Modules"
        yield "\n".join(_tree(part, home, overview, target))
    if tests := [item for item in items if item.is_test]:
        yield f"{mark}# Tests"
        listed = sum(isinstance(item, Entry) for item in tests)
        held = counted(listed, "module") if listed else counted(len(tests), "folder")
        yield f"<details>\n<summary>{held}</summary>"
        yield "\n".join(_tree(tests, "", overview, target))
        yield "</details>"


def _llms(overview: Overview, target: Target) -> Iterator[str]:
    yield from _opening(overview, "#")
    if screen := _screen(overview, target, ""):
        yield f"## Folders\n\n{screen}"
    if starts := "\n".join(filter(None, _start_here(overview, target))):
        yield f"## Start here\n\n{starts}"
    everything = _items(overview)
    sections: dict[str, list[Item]] = {}
    for _, items in _by_project(everything):
        for item in sorted(items, key=_reading_order):
            folder = _own_folder(item)
            sections.setdefault(f"{folder}/" if folder else "Top level", []).append(
                item
            )
    tests = [item for item in everything if item.is_test]
    sections["Optional"] = sorted(tests, key=lambda item: item.path.split("/"))
    for title, items in sections.items():
        lines = [
            f"- {target.link(item.name, item.path)}{_about(item, overview)}"
            if isinstance(item, Entry)
            else f"- {target.link(item.path + '/', item.path)}{_about(item, overview)}"
            for item in items
        ]
        yield "\n".join([f"## {escape(title)}\n", *lines]) if lines else ""


def _items(overview: Overview) -> list[Item]:
    """Return the listed modules, and the folders that none of them speaks for."""
    headed = {folder_of(e.path) for e in overview.entries if e.heads_folder}
    paths = overview.folders.keys() - headed
    if overview.left_out:
        paths &= {folder_of(entry.path) for entry in overview.entries}
    return [*overview.entries, *(overview.folders[path] for path in sorted(paths))]


def _screen(overview: Overview, target: Target, indent: str) -> str:
    lines, above = [], [""]
    for depth, folder in first_screen(overview):
        if isinstance(folder, int):
            line = f"*and {folder:,} more*" if indent else ""
        else:
            size = counted(about(folder.modules), "module")
            size = size if folder.modules < 10 else size.replace(" ", "+ ")
            above[depth + 1 :] = [f"{folder.path}/"]
            label = above[-1].removeprefix(above[depth] if indent else "")
            cut = shorten(folder.summary, _SCREEN_CHARACTERS, placeholder=" …")
            if cut == "…":  # A script without spaces has no word to stop at.
                cut = f"{folder.summary[: _SCREEN_CHARACTERS - 1]}…"
            said = _about(replace(folder, summary=cut), overview)
            line = f"{target.link(label, folder.path)}{said} ({size})"
        lines += [f"{indent * depth}- {line}"] if line else []
    return "\n".join(lines)


def _opening(overview: Overview, mark: str) -> Iterator[str]:
    yield f"{mark} {escape(overview.title.name)}"
    yield (
        f"> {escape(overview.title.description)}" if overview.title.description else ""
    )
    stamp = f" (layout {overview.layout})" if overview.layout > 1 else ""
    lists = LISTS[overview.lists_all]
    yield f"{SIGNATURE}{stamp}: {lists}, with its main public names."
    yield overview.left_out


def _start_here(overview: Overview, target: Target) -> tuple[str, str]:
    by_path = {entry.path: entry for entry in overview.entries + overview.others}

    def item(path: str, remark: str) -> str:
        summary = _summary(by_path[path]) if path in by_path else ""
        said = f": {summary}" if summary not in ("", MISSING) else ""
        return f"- {target.link(path, path)}{said} ({remark})"

    ways: dict[str, list[str]] = {}
    for how, path in overview.entry_points:
        ways.setdefault(path, []).append(_code(how))
    starts = [item(path, ", ".join(hows)) for path, hows in ways.items()]
    leaned_on = [
        item(entry.path, f"imported by {counted(entry.importers, 'module')}")
        for entry in central(overview)
    ]
    return "\n".join(starts), "\n".join(leaned_on)


def _by_project(items: list[Item]) -> list[tuple[str, list[Item]]]:
    groups: dict[str, list[Item]] = {}
    for item in items:
        # A folder above a project, or the project's own, is in the section's title.
        if not item.is_test and item.path.startswith(f"{item.project}/".lstrip("/")):
            groups.setdefault(item.project, []).append(item)
    return sorted(groups.items(), key=lambda g: (all(e.is_aside for e in g[1]), g[0]))


def _own_folder(item: Item) -> str:
    return folder_of(item.path) if isinstance(item, Entry) else item.path


def _reading_order(item: Item) -> tuple[bool, list[str], bool, str]:
    """The product before its examples; a package's own files before its children."""
    is_module = isinstance(item, Entry) and not item.heads_folder
    folder = _own_folder(item)
    return item.is_aside, folder.split("/") if folder else [], is_module, item.path


def _tree(
    items: list[Item], home: str, overview: Overview, target: Target
) -> Iterator[str]:
    """Nest modules under their folders. A module may speak for its folder."""
    shown: list[str] = []
    for item in sorted(items, key=_reading_order):
        inside = item.path if isinstance(item, Entry) else f"{item.path}/"
        folders = [f for f in reversed(folders_above(inside)) if len(f) > len(home)]
        if item.root != home and not item.is_test and folders:
            if overview.layout == 1:
                folders = folders[len(folders) > 1 :]  # src/ is no level of its own.
            elif not _holds_modules(folders[0], overview):
                folders = folders[1:]
        heads = isinstance(item, Folder) or (item.heads_folder and bool(folders))
        for depth, path in enumerate(folders):
            if folders[: depth + 1] == shown[: depth + 1]:
                continue
            name = path[len(folders[depth - 1] if depth else home) :].lstrip("/") + "/"
            label = f"**{escape(name)}**"
            if heads and path == folders[-1] and isinstance(item, Entry):
                label = f"**{target.link(name, item.path)}**{_about(item, overview)}"
            elif path in overview.folders:
                label += _about(overview.folders[path], overview)
            yield f"{'  ' * depth}- {label}"
        shown = folders
        if isinstance(item, Entry) and not heads:
            link = target.link(item.path.rpartition("/")[2], item.path)
            yield f"{'  ' * len(folders)}- {link}{_about(item, overview)}"


def _holds_modules(path: str, overview: Overview) -> bool:
    """Say whether a folder is more than the way to one other folder."""
    folder = overview.folders[path]
    inner = overview.folders.get(f"{path}/{''.join(folder.holds[:1])}".rstrip("/"))
    return not inner or inner is folder or inner.modules != folder.modules


def _summary(entry: Entry) -> str:
    return {
        "docstring": "{}",
        "generated": "{} *(generated)*",
        "error": "*(not read)* {}",
        "missing": MISSING,
        "none": "",
    }[entry.origin].format(escape(entry.summary))


def _about(item: Item, overview: Overview) -> str:
    if isinstance(item, Folder):
        said = escape(item.summary) or _holds(item)
    else:
        summary = _summary(item)
        if item.heads_folder and overview.folders and item.origin == "none":
            summary = _holds(overview.folders[folder_of(item.path)])
        names = ", ".join(f"`{name}`" for name in item.names)
        said = " · ".join(filter(None, [summary, names]))
    return f": {said}" if said else ""


def _holds(folder: Folder) -> str:
    """Describe a folder that nobody has summed up, by what is in it."""
    names = [*map(escape, folder.holds[:_HOLDS]), *["…"] * (len(folder.holds) > _HOLDS)]
    return f"*Holds {', '.join(names) or 'no other module'}*"


def _code(text: str) -> str:
    return f"`{text}`" if re.fullmatch(r"[\w ./-]+", text) else escape(text)


def _as_json(overview: Overview) -> dict[str, object]:
    data: dict[str, object] = {
        "format": JSON_FORMAT,
        "layout": overview.layout,
        "about": SIGNATURE,
        "name": overview.title.name,
        "description": overview.title.description,
        "left_out": overview.left_out,
        "projects": [
            {"folder": folder, "name": each.name, "description": each.description}
            for folder, each in sorted(overview.projects.items())
        ],
        "entry_points": [
            {"run": how, "path": path} for how, path in overview.entry_points
        ],
        "central": [entry.path for entry in central(overview)],
        "folders": _rows(_json_folders(overview), "folders"),
        "modules": _rows(overview.entries, "modules"),
    }
    if overview.layout == 1:
        del data["layout"], data["folders"]
    return data


def _json_folders(overview: Overview) -> list[Folder]:
    kept = {folder_of(entry.path) for entry in overview.entries}
    return [
        f for p, f in overview.folders.items() if p in kept or not overview.left_out
    ]


def _rows(items: Sequence[Item], kind: str) -> list[dict[str, object]]:
    return [{key: getattr(item, key) for key in JSON_ROWS[kind]} for item in items]
