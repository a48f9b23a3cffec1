"""Read a project's name, description and commands from its packaging files."""

import ast
import configparser
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from filesum.errors import RefusedError
from filesum.languages.python import parsing

_COMMAND = re.compile(r"([\w.-]+)\s*=\s*([\w.]+):")


@dataclass(frozen=True)
class Project:
    """What a project says about itself."""

    name: str
    description: str
    commands: dict[str, str]  # Command to module.


def read_project(
    folder: Path, pyproject: dict[str, Any], read: Callable[[Path], bytes]
) -> Project | None:
    """Return the project that is rooted in ``folder``, if one is."""
    tables = [
        _table(pyproject, "project"),
        _table(_table(pyproject, "tool"), "poetry"),
        _setup_cfg(folder / "setup.cfg"),
        _setup_py(folder / "setup.py", read),
    ]
    name, description = (
        next((table[key] for table in tables if isinstance(table.get(key), str)), "")
        for key in ("name", "description")
    )
    commands = {
        command: str(target).partition(":")[0].strip()
        for table in tables
        for key in ("scripts", "gui-scripts")
        for command, target in _table(table, key).items()
    }
    return Project(name, " ".join(description.split()), commands) if name else None


def _table(parent: dict[str, Any], key: str) -> dict[str, Any]:
    value = parent.get(key)
    return value if isinstance(value, dict) else {}


def _setup_cfg(path: Path) -> dict[str, Any]:
    parser = configparser.ConfigParser(interpolation=None)
    with suppress(configparser.Error, UnicodeError, KeyError):
        parser.read(path, "utf-8-sig")
        scripts = parser.get("options.entry_points", "console_scripts", fallback="")
        return {**parser["metadata"], "scripts": dict(_COMMAND.findall(scripts))}
    return {}


def _setup_py(path: Path, read: Callable[[Path], bytes]) -> dict[str, Any]:
    """Take the literal arguments of ``setup()``. The file is never run."""
    try:
        tree = parsing.parse(parsing.decode(read(path)))
    except RefusedError:
        return {}
    found: dict[str, Any] = {}
    for node in ast.walk(tree):
        match node:
            case ast.Call(func=ast.Name("setup") | ast.Attribute(attr="setup")):
                for keyword in node.keywords:
                    with suppress(ValueError, TypeError, RecursionError):
                        found[keyword.arg or ""] = ast.literal_eval(keyword.value)
    scripts = _table(found, "entry_points").get("console_scripts", "")
    return found | {"scripts": dict(_COMMAND.findall(str(scripts)))}
