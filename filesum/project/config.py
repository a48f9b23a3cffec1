"""The ``[tool.filesum]`` table, its defaults, and the project that a folder is in."""

import fnmatch
import os
import re
import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

from filesum import rules
from filesum.errors import FilesumError

FORMAT = 1
DEVICES = ("auto", "cpu", "cuda", "mps")
SKIP_FOLDERS = (
    ".*",
    "__pycache__",
    "__pypackages__",
    "site-packages",
    "dist-packages",
    "node_modules",
    "build",
    "dist",
    "migrations",
    "vendor",
    "_vendor",
    "vendored",
    "_vendored",
    "extern",
    "externals",
    "third_party",
    "third-party",
    "thirdparty",
    "3rdparty",
)


@dataclass(frozen=True)
class Config:
    """The settings for one folder. ``None`` leaves a choice to the checkpoint."""

    home: Path  # What `exclude` and `model` are relative to.
    min_lines: int = 100
    line_length: int = 79
    exclude: tuple[str, ...] = ()
    skip_folders: tuple[str, ...] = SKIP_FOLDERS
    select: tuple[str, ...] = ("all",)
    ignore: tuple[str, ...] = ()
    model: str | None = None
    device: str = "auto"
    min_confidence: float | None = None
    budget: int | None = None

    @property
    def rules(self) -> frozenset[str]:
        """The names of the rules that are switched on."""
        return rules.named(self.select) - rules.named(self.ignore)

    def excludes(self, path: Path) -> bool:
        """Say whether ``exclude`` matches the path or a folder above it."""
        if not self.exclude or not path.is_relative_to(self.home):
            return False
        parts = path.relative_to(self.home).parts
        above = ["/" + "/".join(parts[: end + 1]) for end in range(len(parts))]
        return any(map(_exclusion(self.exclude).match, [*parts, *above]))

    def skips(self, folder_name: str) -> bool:
        """Say whether ``skip-folders`` matches a folder's name."""
        return any(fnmatch.fnmatchcase(folder_name, p) for p in self.skip_folders)


class Configs:
    """Finds each folder's nearest settings, and lets the flags win."""

    def __init__(self, **flags: Any) -> None:
        self._flags = {
            name: value for name, value in flags.items() if value is not None
        }
        self._stored = cache(self._read_nearest)
        self._length = cache(self._formatter_length)
        self.of = cache(self._resolve)

    def _resolve(self, folder: Path) -> Config:
        home, values = self._stored(folder) or (folder, {})
        config = Config(home, line_length=self._length(folder))
        return replace(config, **values | self._flags)

    def _read_nearest(self, folder: Path) -> tuple[Path, dict[str, Any]] | None:
        if (table := _tool(folder, "filesum")) is not None:
            return folder, _checked(table, folder)
        return None if _is_top(folder) else self._stored(folder.parent)

    def _formatter_length(self, folder: Path) -> int:
        tables = [_read_toml(folder / name) for name in (".ruff.toml", "ruff.toml")]
        for table in [*tables, _tool(folder, "ruff"), _tool(folder, "black")]:
            if isinstance(table, dict):
                length = str(table.get("line-length", table.get("line_length")))
                if length.isdecimal():
                    return int(length)
        return Config.line_length if _is_top(folder) else self._length(folder.parent)


def git_top(folder: Path) -> Path | None:
    """Return the top of the work tree that holds ``folder``."""
    return next((f for f in (folder, *folder.parents) if _has(f, ".git")), None)


def project_top(folder: Path) -> Path | None:
    """Return the work tree's top, or outside git the nearest project's."""
    above = (f for f in (folder, *folder.parents) if _has(f, "pyproject.toml"))
    return git_top(folder) or next(above, None)


def read_pyproject(folder: Path) -> dict[str, Any]:
    """Return the folder's ``pyproject.toml``, or nothing if it has none."""
    return _read_toml(folder / "pyproject.toml")


def _has(folder: Path, name: str) -> bool:
    return os.path.exists(folder / name)  # noqa: PTH110 (Path.exists can raise.)


def _is_top(folder: Path) -> bool:
    return folder == folder.parent or _has(folder, ".git")


def _tool(folder: Path, name: str) -> Any:
    tools = read_pyproject(folder).get("tool")
    return tools.get(name) if isinstance(tools, dict) else None


def _read_toml(path: Path) -> dict[str, Any]:
    """Read a TOML file. A broken one that is none of our business is passed over."""
    try:
        data = path.read_bytes()
    except OSError:
        return {}
    try:
        return _parse_toml(data)
    except (ValueError, RecursionError) as error:
        if b"tool.filesum" in data.replace(b"\0", b""):
            raise FilesumError(f"{path} is not valid TOML in UTF-8: {error}") from error
        return {}


@cache
def _parse_toml(data: bytes) -> dict[str, Any]:
    return tomllib.loads(data.decode("utf-8-sig"))


@cache
def _exclusion(patterns: tuple[str, ...]) -> re.Pattern[str]:
    """Match a name alone, or a path from the settings' folder that starts with /."""
    globs = []
    for pattern in patterns:
        glob = pattern.replace("\\", "/").rstrip("/")
        glob = "/" + glob.removeprefix("./").lstrip("/") if "/" in glob else glob
        globs += [glob, glob.replace("**/", "")]
    return re.compile(
        "|".join(
            ("" if glob.startswith("/") else "(?!/)") + fnmatch.translate(glob)
            for glob in globs
        )
    )


def _checked(table: Any, folder: Path) -> dict[str, Any]:
    where = f"{folder / 'pyproject.toml'}: [tool.filesum]"
    if not isinstance(table, dict):
        raise FilesumError(f"{where} must be a table.")

    def number(value: Any, least: float, most: float = 1e9, whole: bool = True) -> bool:
        return type(value) in (int, int if whole else float) and least <= value <= most

    def texts(value: Any) -> bool:
        return isinstance(value, list) and all(isinstance(each, str) for each in value)

    def rule_list(value: Any) -> bool:
        return texts(value) and all(rules.named([each]) for each in value)

    any_rule = f"a list of rules: {', '.join(rules.CODES)}, or their codes"
    demands: dict[str, tuple[Any, str]] = {
        "format": (
            lambda v: v == FORMAT,
            f"{FORMAT}; for a later one, upgrade filesum",
        ),
        "min-lines": (lambda v: number(v, 0), "a whole number, 0 or more"),
        "line-length": (lambda v: number(v, 30), "a whole number, 30 or more"),
        "exclude": (texts, "a list of patterns"),
        "skip-folders": (texts, "a list of folder names"),
        "select": (rule_list, any_rule),
        "ignore": (rule_list, any_rule),
        "model": (lambda v: isinstance(v, str), "the path of a folder"),
        "device": (lambda v: v in DEVICES, f"one of {', '.join(DEVICES)}"),
        "min-confidence": (lambda v: number(v, 0, 1, whole=False), "from 0 to 1"),
        "budget": (lambda v: number(v, 32, 16384), "a whole number from 32 to 16384"),
    }
    values: dict[str, Any] = {}
    for key, value in table.items():
        if key not in demands:
            raise FilesumError(
                f"{where} has an unknown key, {key!r}. Known: {', '.join(demands)}."
            )
        is_right, wanted = demands[key]
        if not is_right(value):
            raise FilesumError(f"{where}: {key} is {value!r}, but must be {wanted}.")
        values[key.replace("-", "_")] = (
            tuple(value) if isinstance(value, list) else value
        )
    values.pop("format", None)
    if "model" in values:
        values["model"] = str(folder / values["model"])
    return values
