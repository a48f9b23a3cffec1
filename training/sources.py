"""Fetch and read the source distributions that sources.txt pins.

pip would run a project's build to download one, so unearth finds it.
"""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

from filesum.errors import RefusedError
from filesum.languages.python import parsing
from filesum.sentences import first_sentence
from filesum.training.pairs import Pair
from filesum.training.projects import read_project

PINS = Path(__file__).with_name("sources.txt")
_PIN = re.compile(r"^(\S+) --hash=sha256:(\w+)(?:  # (.*))?$", re.MULTILINE)


def archives(folder: Path, role: str = "") -> Iterator[Path]:
    """Yield the archives with a role such as "dev library"; "" is for training."""
    for requirement, sha256, its_role in _PIN.findall(PINS.read_text()):
        if its_role == role:
            path = folder / f"{requirement.replace('==', '-')}.tar.gz"
            data = path.read_bytes() if path.exists() else _download(requirement)
            if hashlib.sha256(data).hexdigest() != sha256:
                raise SystemExit(f"{requirement} does not have its pinned hash.")
            if not path.exists():
                folder.mkdir(parents=True, exist_ok=True)
                path.write_bytes(data)
            yield path


def files(archive: Path) -> list[Pair]:
    """Return each file that a person wrote. Its summary is the authors', or ""."""
    project, found = read_project(archive), []
    members = defaultdict(set)
    for path in project.files:
        folder, name = posixpath.split(path.removesuffix("/__init__.py"))
        members[folder].add(name.removesuffix(".py"))
    for path, data in project.files.items():
        try:
            text = parsing.decode(data)
        except RefusedError:
            continue
        docstring = parsing.leading_docstring(text)[0]
        folder, name = posixpath.split(path)
        modules = (*sorted(members[folder]),) if name == "__init__.py" else ()
        if not parsing.is_generated(text, docstring):
            code = parsing.without_docstring(text) if docstring else text
            about = project.name, path, (), project.source, project.licence, modules
            found.append(Pair(code, first_sentence(docstring), *about))
    return found


def _download(requirement: str) -> bytes:
    from unearth import PackageFinder

    finder = PackageFinder(no_binary=[":all:"], ignore_compatibility=True)
    link = finder.find_best_match(requirement).best.link
    return finder.session.get(link.url_without_fragment, follow_redirects=True).content
