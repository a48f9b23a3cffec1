"""Learn from a project's formatter and linters how long a docstring's line may be."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from filesum.project import tomls
from filesum.project.folders import has
from filesum.project.tomls import within

_INI_FILES = (".flake8", "setup.cfg", "tox.ini")
_INI_SECTIONS = ("flake8", "pycodestyle")
_CEILINGS = ("max-doc-length", "max-line-length")


class Lengths(NamedTuple):
    """The formatter's line length, and what ruff's linter and flake8 allow."""

    formatter: int | None = None
    ruff: int | None = None
    flake8: int | None = None

    def longest(self, default: int) -> int:
        """Return the longest line that pleases them all."""
        return min(filter(None, (self.formatter or default, self.ruff, self.flake8)))


def lengths(folder: Path, above: Lengths) -> Lengths:
    """Return what the folder's own files say, and for the rest what ``above`` does."""
    tools = None
    if has(folder, "pyproject.toml"):
        tools = tomls.read(folder / "pyproject.toml").get("tool")
    ruff = _ruff_tables(folder, tools)
    formatters = [*ruff, within(tools, "black")]
    pycodestyle = [
        within(table, *section, "pycodestyle")
        for table in ruff
        for section in (["lint"], [])
    ]
    flake8 = [within(tools, "flake8"), *_ini_sections(folder)]
    return Lengths(
        _first(formatters, "line-length") or above.formatter,
        _ceiling(pycodestyle) or above.ruff,
        _ceiling(flake8) or above.flake8,
    )


def _ruff_tables(folder: Path, tools: Any) -> list[Any]:
    """Return ruff's settings, then those that they extend, and so on."""
    name = next((n for n in (".ruff.toml", "ruff.toml") if has(folder, n)), None)
    tables = [tomls.read(folder / name) if name else within(tools, "ruff")]
    seen = set()
    while isinstance(extended := within(tables[-1], "extend"), str):
        try:
            path = folder / Path(os.path.expandvars(extended)).expanduser()
            path = Path(os.path.abspath(path))  # noqa: PTH100 (Ruff keeps links too.)
        except (RuntimeError, ValueError):
            break
        if path in seen:
            break
        seen.add(path)
        folder, table = path.parent, tomls.read(path)
        is_shared = path.name == "pyproject.toml"
        tables.append(within(table, "tool", "ruff") if is_shared else table)
    return tables


def _ini_sections(folder: Path) -> list[dict[str, str]]:
    sections = []
    for name in (name for name in _INI_FILES if has(folder, name)):
        if b"length" in (data := tomls.contents(folder / name)):
            import configparser

            parser = configparser.RawConfigParser(
                strict=False, inline_comment_prefixes=("#", ";")
            )
            with suppress(configparser.Error):
                parser.read_string(data.decode("utf-8-sig", "replace"))
                sections += [dict(parser[s]) for s in _INI_SECTIONS if s in parser]
    return sections


def _ceiling(tables: list[Any]) -> int | None:
    return min(filter(None, (_first(tables, key) for key in _CEILINGS)), default=None)


def _first(tables: list[Any], key: str) -> int | None:
    for table in (table for table in tables if isinstance(table, dict)):
        length = str(table.get(key, table.get(key.replace("-", "_"))))
        if length.isdecimal() and len(length) < 10:
            return int(length)
    return None
