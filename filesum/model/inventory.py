"""Say which models this machine has, and fetch those that it lacks."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from filesum.model import backbone, engines
from filesum.model.adapter import folder_of
from filesum.model.cpu import prepared
from filesum.model.settings import WEIGHTS_FILE, ModelSettings, read_manifest, shipped
from filesum.project.config import Configs
from filesum.project.observer import Observer


@dataclass(frozen=True)
class Part:
    """A file or folder, and the bytes in it."""

    path: Path
    size: int


@dataclass(frozen=True)
class Entry:
    """One checkpoint, and those of its parts that are on this machine."""

    settings: ModelSettings
    adapter: Part
    backbone: Part | None
    prepared: Part | None

    @property
    def is_ready(self) -> bool:
        """Whether a CPU can run it at once, and offline."""
        light = engines.runs_light(self.settings)
        return bool(self.prepared if light else self.backbone)


def chosen() -> str:
    """Return the model that the settings of the current folder name."""
    return Configs().of(Path.cwd()).model or "default"


def entries() -> dict[str, Entry]:
    """Return the shipped models, and the one that the settings name."""
    return {name: _entry(folder_of(name)) for name in [*shipped(), chosen()]}


def unclaimed(known: Iterable[Entry]) -> list[Part]:
    """Return the prepared weights that belong to none of these."""
    claimed = [entry.prepared for entry in known]
    return [part for part in map(_part, prepared.stored()) if part not in claimed]


def fetch(name: str, observer: Observer) -> Entry:
    """Download a checkpoint's backbone, check it, and prepare it for a CPU."""
    settings = read_manifest(folder := folder_of(name)).model
    backbone.load_backbone(settings, observer, verify=True)
    if engines.runs_light(settings):
        prepared.load(folder, settings, observer, must_keep=True)
    return _entry(folder)


def _entry(folder: Path) -> Entry:
    settings = read_manifest(folder).model
    base = backbone.cached(settings.backbone, settings.revision)
    place = prepared.place(folder)
    return Entry(
        settings,
        Part(folder, (folder / WEIGHTS_FILE).stat().st_size),
        _part(base) if base else None,
        _part(place) if place and place.exists() else None,
    )


def _part(path: Path) -> Part:
    files = path.iterdir() if path.is_dir() else [path]
    return Part(path, sum(file.stat().st_size for file in files if file.is_file()))
