"""Read a project's Python files from a folder or an archive, without running any."""

import email
import re
import tarfile
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from filesum.errors import FilesumError
from filesum.languages import SUFFIXES
from filesum.project import config, discovery
from filesum.project.loading import MAX_BYTES

_METADATA = re.compile(r"[^/]+(?:\.dist-info/METADATA|/PKG-INFO)")


@dataclass(frozen=True)
class Project:
    """A project's name, origin and licence, and its files by POSIX path."""

    name: str
    source: str
    licence: str
    files: dict[str, bytes]


def read_project(path: Path) -> Project:
    """Read a folder, a wheel, a zip or a tar archive."""
    if path.is_dir():
        return _read_folder(path)
    try:
        members = dict(_members(path))
    except (tarfile.TarError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise FilesumError(
            f"{path} is not a folder, or a zip or tar archive that can be read."
        ) from error
    about = email.message_from_bytes(
        next((data for name, data in members.items() if _METADATA.fullmatch(name)), b"")
    )
    classifiers = map(str, about.get_all("Classifier", []))
    licence = (
        about["License-Expression"]
        or " or ".join(c.split(" :: ")[-1] for c in classifiers if c.startswith("Lic"))
        or str(about["License"] or "unknown").partition("\n")[0]
    )
    tops = {name.partition("/")[0] for name in members}
    wrapped = len(tops) == 1 and all("/" in name for name in members)
    files = {
        name.partition("/")[2] if wrapped else name: data
        for name, data in members.items()
        if name.endswith(SUFFIXES)
        and not any(map(config.Config(path).skips, PurePosixPath(name).parent.parts))
    }
    name = str(about["Name"] or re.split(r"-\d|\.", path.name)[0])
    return Project(name.lower().replace("_", "-"), path.name, str(licence), files)


def _members(path: Path) -> Iterator[tuple[str, bytes]]:
    def wanted(name: str, size: int) -> bool:
        return size <= MAX_BYTES and bool(
            name.endswith(SUFFIXES) or _METADATA.fullmatch(name)
        )

    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as zipped:
            for entry in zipped.infolist():
                if wanted(entry.filename, entry.file_size):
                    yield entry.filename, zipped.read(entry)
        return
    with tarfile.open(path) as tarred:
        for member in tarred:
            name = member.name.removeprefix("./")
            if member.isfile() and wanted(name, member.size):
                handle = tarred.extractfile(member)
                yield name, handle.read() if handle else b""


def _read_folder(folder: Path) -> Project:
    folder = folder.resolve()
    files = {
        found.path.relative_to(folder).as_posix(): found.path.read_bytes()
        for found in discovery.discover([folder])
        if not found.path.is_symlink() and found.path.stat().st_size <= MAX_BYTES
    }
    licence = config.read_pyproject(folder).get("project", {}).get("license")
    if isinstance(licence, dict):
        licence = licence.get("text")
    for path in sorted(folder.glob("[LC][IO][CP][EY][NI][SCN][EG]*")):
        if path.is_file():
            title = path.read_text(errors="replace").strip().partition("\n")[0]
            licence = licence or f"{path.name}: {title}"
    return Project(folder.name, folder.name, str(licence or "unknown"), files)
