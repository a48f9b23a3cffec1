"""Write a map as markdown, llms.txt or JSON, and read its generated lines back."""

import html
import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from urllib.parse import quote

from filesum.languages.python.imports import folder_of
from filesum.overview.diagram import draw
from filesum.overview.survey import Entry, Overview
from filesum.text import counted, printable

JSON_FORMAT = 1
NAMES = ("markdown", "llms", "json")
SIGNATURE = "Made by `filesum docs`"
_CENTRAL = 8
_MISSING = "*(no docstring)*"
_GENERATED = re.compile(
    r"^ *- .*?(?<!\\)\]\(([^ )]+)\)\**: (.*) \*\(generated\)\*", re.MULTILINE
)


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


def generated_lines(text: str, overview: Overview, target: Target) -> dict[str, str]:
    """Return the model's lines in an earlier map, by path."""
    if target.format == "json":
        with suppress(ValueError, KeyError, TypeError):
            modules = json.loads(text)["modules"]
            return {
                m["path"]: str(m["summary"])
                for m in modules
                if m["origin"] == "generated"
            }
        return {}
    found = {
        address: html.unescape(re.sub(r"\\(.)", r"\1", line))
        for address, line in _GENERATED.findall(text)
    }
    addresses = {entry.path: target.address(entry.path) for entry in overview.entries}
    return {
        path: found[address] for path, address in addresses.items() if address in found
    }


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
    starts, leaned_on = _start_here(overview, target)
    if starts or leaned_on:
        yield f"{mark}# Start here"
        yield starts and f"Entry points:\n\n{starts}"
        yield leaned_on and f"The rest leans most on:\n\n{leaned_on}"
    if overview.has_diagram and (diagram := draw(overview)):
        yield f"{mark}# Imports"
        yield "\n".join(["```mermaid", *diagram.lines, "```"])
        yield diagram.caption
    for home, entries in _by_project(overview):
        project = overview.projects.get(home)
        if project and project != overview.title:
            yield f"{mark}# {escape(project.name)} ({escape(home)}/)"
            yield escape(project.description)
        else:
            yield f"{mark}# Modules"
        yield "\n".join(_tree(entries, home, target))
    if tests := [entry for entry in overview.entries if entry.is_test]:
        yield f"{mark}# Tests"
        yield f"<details>\n<summary>{counted(len(tests), 'module')}</summary>"
        yield "\n".join(_tree(tests, "", target))
        yield "</details>"


def _llms(overview: Overview, target: Target) -> Iterator[str]:
    yield from _opening(overview, "#")
    if starts := "\n".join(filter(None, _start_here(overview, target))):
        yield f"## Start here\n\n{starts}"
    sections: dict[str, list[Entry]] = {}
    for _, entries in _by_project(overview):
        for entry in sorted(entries, key=_reading_order):
            folder = folder_of(entry.path)
            sections.setdefault(f"{folder}/" if folder else "Top level", []).append(
                entry
            )
    sections["Optional"] = [entry for entry in overview.entries if entry.is_test]
    for title, entries in sections.items():
        items = [f"- {target.link(e.name, e.path)}{_about(e)}" for e in entries]
        yield "\n".join([f"## {escape(title)}\n", *items]) if items else ""


def _opening(overview: Overview, mark: str) -> Iterator[str]:
    yield f"{mark} {escape(overview.title.name)}"
    yield (
        f"> {escape(overview.title.description)}" if overview.title.description else ""
    )
    yield f"{SIGNATURE}: each long or documented module, with its main public names."
    yield overview.left_out


def _start_here(overview: Overview, target: Target) -> tuple[str, str]:
    by_path = {entry.path: entry for entry in overview.entries + overview.others}

    def item(path: str, remark: str) -> str:
        summary = _summary(by_path[path]) if path in by_path else ""
        about = f": {summary}" if summary not in ("", _MISSING) else ""
        return f"- {target.link(path, path)}{about} ({remark})"

    ways: dict[str, list[str]] = {}
    for how, path in overview.entry_points:
        ways.setdefault(path, []).append(_code(how))
    starts = [item(path, ", ".join(hows)) for path, hows in ways.items()]
    leaned_on = [
        item(entry.path, f"imported by {counted(entry.importers, 'module')}")
        for entry in central(overview)
    ]
    return "\n".join(starts), "\n".join(leaned_on)


def _by_project(overview: Overview) -> list[tuple[str, list[Entry]]]:
    entries = sorted(
        (e for e in overview.entries if not e.is_test), key=lambda e: e.project
    )
    groups = [
        (home, list(group)) for home, group in groupby(entries, lambda e: e.project)
    ]
    return sorted(groups, key=lambda group: all(entry.is_aside for entry in group[1]))


def _reading_order(entry: Entry) -> tuple[bool, list[str], bool, str]:
    """The product before its examples; a package's own files before its children."""
    is_module = not entry.path.endswith("/__init__.py")
    return entry.is_aside, entry.path.split("/")[:-1], is_module, entry.path


def _tree(entries: list[Entry], home: str, target: Target) -> Iterator[str]:
    """Nest modules under their folders. A package's line is its ``__init__.py``."""
    shown: list[str] = []
    for entry in sorted(entries, key=_reading_order):
        *folders, name = entry.path.removeprefix(home).lstrip("/").split("/")
        if entry.root != home and len(folders) > 1 and not entry.is_test:
            folders[:2] = ["/".join(folders[:2])]  # src/ is no level of the hierarchy.
        is_package = name == "__init__.py" and bool(folders)
        for depth, folder in enumerate(folders):
            if folders[: depth + 1] != shown[: depth + 1]:
                label = f"**{escape(folder)}/**"
                if is_package and depth == len(folders) - 1:
                    label = (
                        f"**{target.link(folder + '/', entry.path)}**{_about(entry)}"
                    )
                yield f"{'  ' * depth}- {label}"
        shown = folders
        if not is_package:
            indent = "  " * len(folders)
            yield f"{indent}- {target.link(name, entry.path)}{_about(entry)}"


def _summary(entry: Entry) -> str:
    return {
        "docstring": "{}",
        "generated": "{} *(generated)*",
        "error": "*(not read)* {}",
        "missing": _MISSING,
        "none": "",
    }[entry.origin].format(escape(entry.summary))


def _about(entry: Entry) -> str:
    names = ", ".join(f"`{name}`" for name in entry.names)
    about = " · ".join(filter(None, [_summary(entry), names]))
    return f": {about}" if about else ""


def _code(text: str) -> str:
    return f"`{text}`" if re.fullmatch(r"[\w ./-]+", text) else escape(text)


def _as_json(overview: Overview) -> dict[str, object]:
    fields = "path name project summary origin names imports importers is_test".split()  # noqa: SIM905
    return {
        "format": JSON_FORMAT,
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
        "modules": [{key: getattr(e, key) for key in fields} for e in overview.entries],
    }
