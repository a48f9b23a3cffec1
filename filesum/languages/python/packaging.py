"""Read a project's name, commands, source roots and needs from its packaging files."""

import ast
import configparser
import posixpath
import re
import tomllib
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from filesum.errors import RefusedError
from filesum.languages.python import parsing

_COMMAND = re.compile(r"(?<![\w.-])([\w.-]+)\s*=\s*([\w.]+):")
_REQUIREMENT = re.compile(r"\s*([A-Za-z0-9][\w.-]*)")
Table = dict[str, Any]


@dataclass(frozen=True)
class Packaging:
    """What one folder's packaging files declare. Any of it may be empty."""

    name: str
    description: str
    commands: dict[str, str]  # Command to module.
    roots: dict[str, str]  # Folder to the package that it is; "" if it holds packages.
    requires: frozenset[str]  # Canonical names.


def canonical(name: str) -> str:
    """Spell a distribution and the package that is named after it alike."""
    return re.sub(r"[-_.]+", "_", name).lower()


def read_packaging(read: Callable[[str], bytes]) -> Packaging:
    """Read the files of one folder, which ``read`` gives by name."""
    pyproject = _toml(read("pyproject.toml"))
    tools = _table(pyproject, "tool")
    setups = [_setup_cfg(read("setup.cfg")), _setup_py(read("setup.py"))]
    tables = [_table(pyproject, "project"), _table(tools, "poetry"), *setups]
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
    hatch = _table(tools, "hatch") | _toml(read("hatch.toml"))
    roots = {
        posixpath.normpath(folder.replace("\\", "/")): package.replace("/", ".")
        for folder, package in _roots(tools, hatch, setups)
        if isinstance(folder, str) and isinstance(package, str)
    }
    lines = read("requirements.txt").decode("utf-8-sig", "replace").splitlines()
    needs = map(_REQUIREMENT.match, [*_requirements(pyproject, setups), *lines])
    requires = frozenset(canonical(need[1]) for need in needs if need)
    return Packaging(name, " ".join(description.split()), commands, roots, requires)


def _roots(
    tools: Table, hatch: Table, setups: list[Table]
) -> Iterator[tuple[object, object]]:
    """Yield (folder, package) as each build backend has it declared."""
    setuptools = _table(tools, "setuptools")
    for where in [_table(setuptools, "packages", "find"), *setups]:
        yield from ((folder, "") for folder in _strings(where.get("where")))
    for table in [setuptools, *setups]:
        mapping = _table(table, "package-dir") | _table(table, "package_dir")
        yield from ((folder, package) for package, folder in mapping.items())
    packages = _table(tools, "poetry").get("packages")
    for each in packages if isinstance(packages, list) else []:
        if isinstance(each, dict):
            yield each.get("from"), each.get("to", "")
    for build in _table(hatch, "build"), _table(hatch, "build", "targets", "wheel"):
        for folder in _strings(build.get("packages")):
            yield posixpath.dirname(folder.strip("/")), ""
        if mapping := _table(build, "sources"):
            for folder, package in mapping.items():
                yield folder.strip("/"), str(package).strip("/")
        else:
            yield from ((f.strip("/"), "") for f in _strings(build.get("sources")))
    for table, key in [
        (_table(tools, "pdm"), "package-dir"),
        (_table(tools, "pdm", "build"), "package-dir"),
        (_table(tools, "uv", "build-backend"), "module-root"),
        (_table(tools, "maturin"), "python-source"),
    ]:
        yield table.get(key), ""


def _requirements(pyproject: Table, setups: list[Table]) -> Iterator[str]:
    project, poetry = _table(pyproject, "project"), _table(pyproject, "tool", "poetry")
    yield from _strings(project.get("dependencies"))
    yield from _strings(project.get("optional-dependencies"))
    yield from _strings(pyproject.get("dependency-groups"))
    yield from _strings(_table(pyproject, "tool", "pdm").get("dev-dependencies"))
    groups = _table(poetry, "group")
    for table in [poetry, *(_table(groups, name) for name in groups)]:
        yield from _table(table, "dependencies") | _table(table, "dev-dependencies")
    for setup in setups:
        for text in _strings(
            [setup.get("install_requires"), setup.get("extras_require")]
        ):
            yield from text.splitlines()


def _table(parent: Table, *keys: str) -> Table:
    for key in keys:
        value = parent.get(key)
        parent = value if isinstance(value, dict) else {}
    return parent


def _strings(value: object) -> list[str]:
    """Return the strings in a value, however they are nested."""
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return [text for item in items for text in _strings(item)]
    return [value] if isinstance(value, str) else []


def _toml(data: bytes) -> Table:
    with suppress(ValueError, RecursionError):
        return tomllib.loads(data.decode("utf-8-sig"))
    return {}


def _setup_cfg(data: bytes) -> Table:
    """Return what ``setup()`` would be given."""
    if not data:
        return {}
    parser = configparser.ConfigParser(interpolation=None)
    try:
        parser.read_string(re.sub(r"\r\n?", "\n", data.decode("utf-8-sig")))
    except (configparser.Error, UnicodeError):
        return {}
    sections = {name: dict(parser[name]) for name in parser.sections()}
    options = _table(sections, "options")
    pairs = (
        e.rpartition("=") for e in re.split("[\n,]", options.get("package_dir", ""))
    )
    scripts = _table(sections, "options.entry_points").get("console_scripts", "")
    return _table(sections, "metadata") | {
        "scripts": dict(_COMMAND.findall(scripts if "metadata" in sections else "")),
        "package_dir": {name.strip(): at.strip() for name, _, at in pairs if at},
        "where": _table(sections, "options.packages.find").get("where", "").split(),
        "install_requires": options.get("install_requires"),
        "extras_require": _table(sections, "options.extras_require"),
    }


def _setup_py(data: bytes) -> Table:
    """Take the literal arguments of ``setup()``. The file is never run."""
    if not data:
        return {}
    try:
        tree = parsing.parse(parsing.decode(data))
    except RefusedError:
        return {}
    found: Table = {}
    for call in (node for node in ast.walk(tree) if isinstance(node, ast.Call)):
        arguments = {keyword.arg or "": keyword.value for keyword in call.keywords}
        match getattr(call.func, "id", None) or getattr(call.func, "attr", ""):
            case "setup":
                pass
            case "find_packages" | "find_namespace_packages":
                where = call.args[0] if call.args else arguments.get("where")
                arguments = {"where": where} if where else {}
            case _:
                continue
        for name, value in arguments.items():
            with suppress(ValueError, TypeError, RecursionError):
                found[name] = ast.literal_eval(value)
    scripts = _table(found, "entry_points").get("console_scripts", "")
    return found | {"scripts": dict(_COMMAND.findall(str(scripts)))}
