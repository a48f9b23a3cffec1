"""Resolve import statements to the files of the repository."""

import sys
from collections.abc import Iterator, Mapping

from filesum.languages.python.packaging import Packaging, canonical
from filesum.languages.python.roles import is_test
from filesum.languages.record import Module
from filesum.languages.structure import folder_of, folders_above

_REEXPORT_HOPS = 4


def dotted(path: str, root: str) -> str:
    """Return the name under which ``path`` is imported from the folder ``root``."""
    inside = path.removeprefix(f"{root}/" if root else "").removesuffix(".py")
    inside = inside.removesuffix(".pyw")
    return inside.removesuffix("/__init__").replace("/", ".")


class Graph:
    """Which file imports which, by paths alone. ``roots`` gives each import root."""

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
            else:
                found = self._absolute(path, module)
            if found:
                return found, name
        return None

    def _absolute(self, path: str, parts: list[str]) -> str | None:
        folder = folder_of(path)  # A script can import the files beside it.
        beside = None if folder in self._packages else self._at(folder, parts)
        return beside or self.find(".".join(parts), self._roots[path])

    def _at(self, folder: str, parts: list[str]) -> str | None:
        base = "/".join([folder, *parts]).lstrip("/")
        options = [f"{base}/__init__.py".lstrip("/"), f"{base}.py" if parts else ""]
        return next((path for path in options if path in self._modules), None)

    def _above_packages(self, path: str) -> str:
        folder = folder_of(path)
        while folder and folder in self._packages:
            folder = folder_of(folder)
        return folder


class DeclaredGraph(Graph):
    """Also heeds the packaging files, so that a mere namesake is no import.

    ``names`` and ``homes`` give each file's dotted name and its project's folder.
    """

    def __init__(
        self,
        modules: Mapping[str, Module],
        roots: Mapping[str, str],
        names: Mapping[str, str],
        homes: Mapping[str, str],
        packaging: Mapping[str, Packaging],
    ) -> None:
        super().__init__(modules, roots)
        self._names, self._homes, self._packaging = names, homes, packaging
        self._with_scripts = {
            folder_of(path) for path, m in modules.items() if m.is_script or m.runs
        }
        self._heads = {(homes[p], name.partition(".")[0]) for p, name in names.items()}
        self._named: dict[str, dict[str, None]] = {}
        for path in modules:
            self._named.setdefault(names[path], {})[path] = None
        for path in modules:
            aliases = [dotted(path, homes[path])]
            if (above := self._above_packages(path)) != folder_of(path):
                aliases.append(dotted(path, above))
            for alias in aliases:
                self._named.setdefault(alias, {})[path] = None
        self._found: dict[tuple[str, str, str], str | None] = {}

    def find(self, name: str, root: str) -> str | None:
        """Return the file of a module, preferring one in the project at ``root``."""
        paths = self._named.get(name, {})
        return min(paths, key=lambda path: self._homes[path] != root, default=None)

    def _absolute(self, path: str, parts: list[str]) -> str | None:
        key = folder_of(path), self._roots[path], ".".join(parts)
        if key not in self._found:  # All the files of a folder get the same answer.
            self._found[key] = self._search(path, parts)
        return self._found[key]

    def _search(self, path: str, parts: list[str]) -> str | None:
        folder, name, root = folder_of(path), ".".join(parts), self._roots[path]
        above = [self._packaging[each] for each in folders_above(path)]
        requires = frozenset().union(*(each.requires for each in above))
        is_required = canonical(parts[0]) in requires
        in_package = any(f in self._packages for f in folders_above(path) if f > root)
        runs_here = not in_package or (
            folder in self._with_scripts and folder not in self._packages
        )
        if runs_here and not is_required and (found := self._at(folder, parts)):
            return found
        found = min(
            (
                each
                for each in self._named.get(name, ())
                if self._reaches(path, each, name, requires)
            ),
            key=lambda each: (
                self._homes[each] != self._homes[path],
                self._names[each] != name,
                -len({*folders_above(path)} & {*folders_above(each)}),
            ),
            default=None,
        )
        if found or is_required:
            return found
        # Code that is run from src/ needs no prefix, even where src/ is a package.
        source = f"{self._homes[path]}/src".lstrip("/")
        return self._at(root, parts) or self._at(source, parts)

    def _reaches(
        self, path: str, target: str, name: str, requires: frozenset[str]
    ) -> bool:
        """Say whether ``path`` means ``target`` when it imports ``name``."""
        head = canonical(name.partition(".")[0])
        home, their_home = self._homes[path], self._homes[target]
        theirs = canonical(self._packaging[their_home].name)
        is_fixture = is_test(folder_of(target) + "/") and self._names[target] != name
        if is_fixture and not is_test(folder_of(path) + "/"):
            return False
        is_in_package = "." in name or target.endswith("/__init__.py")
        if head in requires:
            # A plug-in may put its own modules into the namespace of what it needs.
            is_own = their_home == home and self._names[target] == name
            return theirs == head or (is_in_package and (is_own or theirs in requires))
        if their_home == home or theirs in requires:
            return True
        is_shared = (home, name.partition(".")[0]) in self._heads  # A namespace.
        is_named_so = bool(theirs) and (
            head == theirs or (is_in_package and head in theirs.split("_"))
        )
        may_be_meant = not requires or their_home in folders_above(path)
        return is_named_so or (is_in_package and (is_shared or may_be_meant))
