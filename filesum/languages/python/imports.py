"""Resolve import statements to the files of the repository."""

import sys
from collections.abc import Iterator, Mapping

from filesum.languages.record import Module

_REEXPORT_HOPS = 4


def folder_of(path: str) -> str:
    """Return a POSIX path's folder; "" is the top."""
    return path.rpartition("/")[0]


def dotted(path: str, root: str) -> str:
    """Return the name under which ``path`` is imported from the folder ``root``."""
    inside = path.removeprefix(f"{root}/" if root else "").removesuffix(".py")
    return inside.removesuffix("/__init__").replace("/", ".")


class Graph:
    """Which file imports which. ``roots`` gives each file's import root."""

    def __init__(self, modules: Mapping[str, Module], roots: Mapping[str, str]) -> None:
        self._modules, self._roots = modules, roots
        self._packages = {folder_of(p) for p in modules if p.endswith("/__init__.py")}
        self._by_name: dict[str, str] = {}
        for path in modules:
            self._by_name.setdefault(dotted(path, roots[path]), path)
        for path in modules:  # A package in a plain folder, such as backend/app.
            if (above := self._above_packages(path)) != folder_of(path):
                self._by_name.setdefault(dotted(path, above), path)
        self._reexports = {
            (path, target.rpartition(".")[2]): target
            for path, module in modules.items()
            if path.endswith("__init__.py")
            for target in module.imports
        }

    def find(self, name: str, root: str) -> str | None:
        """Return the file of a module, looking under ``root`` first."""
        return self._at(root, name.split(".")) or self._by_name.get(name)

    def imports(self, path: str) -> Iterator[tuple[str, str]]:
        """Yield each (file, name in it) that a file imports; the name may be ""."""
        for target in self._modules[path].imports:
            found = self._resolve(path, target)
            # `from package import Thing` leans on the module that defines Thing.
            for _ in range(_REEXPORT_HOPS):
                if found and found in self._reexports:
                    found = self._resolve(found[0], self._reexports[found]) or found
            if found and found[0] != path:
                yield found

    def _resolve(self, path: str, target: str) -> tuple[str, str] | None:
        parts = target.lstrip(".").split(".")
        level, folder = len(target) - len(target.lstrip(".")), folder_of(path)
        for _ in range(level - 1):
            folder = folder_of(folder)
        for module, name in ((parts, ""), (parts[:-1], parts[-1])):
            if level:
                found = self._at(folder, module)
            elif not module or parts[0] in sys.stdlib_module_names:
                found = None
            else:  # A script can import the files beside it.
                beside = None if folder in self._packages else self._at(folder, module)
                found = beside or self.find(".".join(module), self._roots[path])
            if found:
                return found, name
        return None

    def _at(self, folder: str, parts: list[str]) -> str | None:
        base = "/".join([folder, *parts]).lstrip("/")
        options = [f"{base}/__init__.py".lstrip("/"), f"{base}.py" if parts else ""]
        return next((path for path in options if path in self._modules), None)

    def _above_packages(self, path: str) -> str:
        folder = folder_of(path)
        while folder in self._packages:
            folder = folder_of(folder)
        return folder
