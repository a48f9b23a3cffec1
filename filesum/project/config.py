"""The ``[tool.filesum]`` table, its defaults, and the project that a folder is in."""

import fnmatch
import os
import re
import tomllib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any

from filesum import rules
from filesum.errors import FilesumError
from filesum.project.tables import checked

FORMAT = 1
DEVICES = ("auto", "cpu", "cuda", "mps")
SKIP_FOLDERS = """.* __pycache__ __pypackages__ site-packages dist-packages node_modules
    build dist migrations vendor _vendor vendored _vendored extern externals
    third_party third-party thirdparty 3rdparty""".split()  # noqa: SIM905


def _whole(least: int, most: float = 1e9) -> dict[str, Any]:
    span = f", {least} or more" if most == 1e9 else f" from {least} to {most}"
    wanted = f"a whole number{span}"
    return {"type": int, "least": least, "most": most, "wanted": wanted}


_PATTERNS = {"each": lambda item: type(item) is str, "wanted": "a list of patterns"}
_RULES = {
    "each": lambda item: type(item) is str and rules.named([item]),
    "wanted": f"a list of rules: {', '.join(rules.CODES)}, or their codes",
}
_FOLDER = {"type": str, "wanted": "the path of a folder"}
_SHARE = {"type": float, "most": 1, "wanted": "from 0 to 1"}


@dataclass(frozen=True)
class Config:
    """The settings for one folder. ``None`` leaves a choice to the checkpoint."""

    home: Path  # What `exclude` and `model` are relative to.
    min_lines: int = field(default=100, metadata=_whole(0))
    line_length: int = field(default=79, metadata=_whole(30))
    exclude: tuple[str, ...] = field(default=(), metadata=_PATTERNS)
    skip_folders: tuple[str, ...] = field(default=(*SKIP_FOLDERS,), metadata=_PATTERNS)
    select: tuple[str, ...] = field(default=("all",), metadata=_RULES)
    ignore: tuple[str, ...] = field(default=(), metadata=_RULES)
    model: str | None = field(default=None, metadata=_FOLDER)
    device: str = field(default="auto", metadata={"choices": DEVICES})
    min_confidence: float | None = field(default=None, metadata=_SHARE)
    budget: int | None = field(default=None, metadata=_whole(32, 16384))

    @property
    def rules(self) -> frozenset[str]:
        """The names of the rules that are switched on."""
        return rules.named(self.select) - rules.named(self.ignore)

    def excludes(self, path: Path) -> bool:
        """Say whether ``exclude`` matches the path or a folder above it."""
        if not self.exclude or not path.is_relative_to(self.home):
            return False
        parts = path.relative_to(self.home).parts
        above = ("/".join(parts[: end + 1]) for end in range(len(parts)))
        return any(map(_exclusion(self.exclude), above))

    def skips(self, folder_name: str) -> bool:
        """Say whether ``skip-folders`` matches a folder's name."""
        return any(fnmatch.fnmatchcase(folder_name, p) for p in self.skip_folders)


class Configs:
    """Finds each folder's nearest settings, and lets the flags win."""

    def __init__(self, **flags: Any) -> None:
        given = {name: value for name, value in flags.items() if value is not None}
        if "model" in given:
            given["model"] = str(Path(given["model"]).resolve())
        self.flags = checked(Config, given, "Arguments")
        self._stored = cache(self._read_nearest)
        self._length = cache(self._formatter_length)
        self.of = cache(self._resolve)

    def _resolve(self, folder: Path) -> Config:
        home, values = self._stored(folder) or (folder, {})
        config = Config(home, line_length=self._length(folder))
        return replace(config, **values | self.flags)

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
def _exclusion(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    """Match as .gitignore does, but with no comments, negation or escapes."""
    from pathspec import GitIgnoreSpec

    globs = [pattern.replace("\\", "/").rstrip("/") for pattern in patterns]
    globs = [re.sub(r"^(?=[!#])", r"\\", re.sub(r"^\./", "/", glob)) for glob in globs]
    try:
        return GitIgnoreSpec.from_lines(globs).match_file
    except (ValueError, re.error) as error:
        raise FilesumError(f"`exclude` has a broken pattern: {error}.") from error


def _checked(table: Any, folder: Path) -> dict[str, Any]:
    where = f"{folder / 'pyproject.toml'}: [tool.filesum]"
    if not isinstance(table, dict):
        raise FilesumError(f"{where} must be a table.")
    table = dict(table)
    if table.pop("format", FORMAT) != FORMAT:
        raise FilesumError(f"{where} is not of format {FORMAT}; upgrade filesum.")
    values = checked(Config, table, where, dashes=True)
    if "model" in values:
        values["model"] = str(folder / values["model"])
    return values
