"""Find the files that a dotted name may stand for, and what those files define."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from filesum.checks.timeline import Tree, above
from filesum.errors import RefusedError
from filesum.languages import PYTHON
from filesum.languages.python.references import DOTTED, RUN, Reference
from filesum.languages.record import Module

PACKAGE = "/__init__.py"
_COMPILED = (".pyi", ".pyx", ".c", ".cpp", ".rs")
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_LONGEST = 12


@dataclass(frozen=True)
class Place:
    """A file or folder that the first parts of a dotted name stand for."""

    base: str  # The folder in which the first part lies.
    path: str
    module: str
    rest: list[str]


def places(reference: Reference, citing: list[str], tree: Tree) -> Iterator[Place]:
    """Yield what the name may stand for, the longest module first.

    ``citing`` are the paths that the docstring's own file has had.
    """
    parts = reference.text.split(".")[:_LONGEST]
    near = {folder for path in citing for folder in above(path)}
    for count in range(len(parts), 0, -1):
        stem = "/".join(parts[:count])
        for ending in (".py", PACKAGE, *_COMPILED, ""):
            for base, path in tree.ending(stem + ending):
                if (ending or path in tree.folders) and (
                    is_root(base, tree)
                    if reference.kind == RUN
                    else base + PACKAGE not in tree.files
                    or (reference.kind == DOTTED and base in near)
                ):
                    yield Place(base, path, ".".join(parts[:count]), parts[count:])


def is_root(folder: str, tree: Tree) -> bool:
    """Say whether `python -m` finds the folder's modules, once they are installed."""
    return (
        folder.rpartition("/")[2] in ("", "src", "lib", "python")
        or any(f"{folder}/{name}" in tree.files for name in _PROJECT_FILES)
    ) and (not folder or folder + PACKAGE not in tree.files)


def dotted(path: str, base: str, tree: Tree) -> str:
    """Return a file's name from the root that ``base`` was, or from its own root."""
    inside = not base or path.startswith(base + "/")
    roots = [folder for folder in above(path) if is_root(folder, tree)]
    if not inside or len(roots[0]) > len(base):
        base = roots[0]
    name = path[len(base) :].removesuffix(PACKAGE).removesuffix(".py").strip("/")
    parts = name.split("/")
    return ".".join(parts) if all(map(str.isidentifier, parts)) else ""


@lru_cache(256)
def record(data: bytes) -> Module | None:
    """Return the record of a version, if it parses."""
    try:
        return PYTHON.analyse(data)
    except RefusedError:
        return None


def defines(data: bytes, names: list[str]) -> bool:
    """Say whether a version surely has a top-level name, or a method of a class."""
    if not all(name.encode() in data for name in names[:2]):
        return False
    if not (module := record(data)):
        return False
    if names[1:]:
        return names[1] in module.methods.get(names[0], [])
    return names[0] in module.top_level


def offers(data: bytes, name: str) -> bool:
    """Say whether a version has the name, by a definition or by `from ... import`."""
    if name.encode() not in data or not (module := record(data)):
        return False
    return name in module.top_level or (
        name in module.imported
        and (
            name in module.exported
            or any(target.endswith("." + name) for target in module.imports)
            or f"as {name}".encode() in data
        )
    )


def may_offer(data: bytes, name: str) -> bool:
    """Say whether a module could have the name, by any means."""
    word = re.escape(name).encode()
    if re.search(rb"\n(?:(?:class|def|async def) %b\b|%b *[:=])" % (word, word), data):
        return True
    if re.search(rb"sys\.modules\[|globals\(\)|\bsetattr\(sys|[Ll]azy_?[MmLl]o", data):
        return True
    module = record(data)
    return (
        not module
        or "*" in module.imported
        or name in module.exported
        or offers(data, name)
    )
