"""Keep each checkpoint's int8 weights: made once on this machine, then mapped."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np
from tokenizers import Tokenizer

from filesum.errors import FilesumError, RefusedError
from filesum.model import backbone
from filesum.model.adapter import read_adapter
from filesum.model.cpu import engine, records
from filesum.model.cpu.engine import Arrays
from filesum.model.cpu.network import Model
from filesum.model.settings import JUDGING, ModelSettings, read_manifest, shipped
from filesum.project import atomic
from filesum.project.cache import cache_folder, digest
from filesum.project.observer import Observer, tracked

_FORMAT = 3  # Raise it with any change to what `quantise` yields.
_OTHERS_KEPT = 3  # Beside the shipped models, those that were used last.
_NAME = re.compile(r"[0-9a-f]{32}\.int8")


def load(
    folder: Path, settings: ModelSettings, observer: Observer, must_keep: bool = False
) -> Model:
    """Return the checkpoint in ``folder``, preparing it first if need be.

    Weights that cannot be stored are held in memory, unless ``must_keep``.
    """
    adapter = read_adapter(folder)
    if not (path := place(folder)):
        backbone.locate(settings.backbone, settings.revision, observer)
        path = place(folder)
    assert path
    try:
        *layers, shared = _mapped(path) or _prepare(folder, adapter, path, observer)
    except (OSError, NotImplementedError, RefusedError) as error:
        problem = (
            f"cannot keep the prepared model in {path.parent}: "
            f"{str(error).rstrip('.')}. Set FILESUM_MODEL_DIR to a folder with room."
        )
        if must_keep:
            raise FilesumError(problem) from error
        observer.note(f"{problem} Until then, each run prepares it again.")
        *layers, shared = _records(folder, adapter, observer)
    config = json.loads(shared["config"].tobytes())
    tokenizer = Tokenizer.from_buffer(shared["tokenizer"].tobytes())
    vocabulary = backbone.vocabulary_of(tokenizer, config)
    shared |= engine.rounding(engine.safe_bits())
    return Model(config, layers, shared, vocabulary, settings)


def home() -> Path:
    """Return the folder of prepared weights."""
    return Path(os.environ.get("FILESUM_MODEL_DIR") or cache_folder() / "models")


def place(folder: Path) -> Path | None:
    """Return where a checkpoint's weights go, or None until its backbone is known."""
    manifest = read_manifest(folder)
    name, revision = manifest.model.backbone, manifest.model.revision
    files: object = None
    # A commit names its files for good. A branch or a folder may change.
    if Path(name).is_absolute() or not re.fullmatch("[0-9a-f]{40}", revision):
        if not (found := backbone.cached(name, revision)):
            return None
        states = {path: path.stat() for path in found.iterdir() if path.is_file()}
        files = sorted((str(p), s.st_size, s.st_mtime_ns) for p, s in states.items())
    shape = {k: v for k, v in vars(manifest.model).items() if k not in JUDGING}
    return home() / f"{digest(_FORMAT, manifest.weights_sha256, shape, files)}.int8"


def stored() -> list[Path]:
    """Return all prepared weights, those used last first."""
    paths = [path for path in home().glob("*.int8") if _NAME.fullmatch(path.name)]
    return sorted(paths, key=lambda path: -path.stat().st_mtime)


def _mapped(path: Path) -> list[Arrays] | None:
    try:
        found = records.read(path)
    except (OSError, ValueError):  # Missing or damaged: it is made again.
        return None
    with suppress(OSError):
        os.utime(path)
    return found


def _prepare(folder: Path, adapter: bytes, path: Path, to: Observer) -> list[Arrays]:
    import filelock

    path.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(path.parent / "preparing.lock"):
        if found := _mapped(path):  # Another run made it while we waited.
            return found
        _tidy()
        with atomic.replacing(path) as scratch:
            records.write(scratch, _records(folder, adapter, to))
        return records.read(path)


def _records(folder: Path, adapter: bytes, observer: Observer) -> Iterator[Arrays]:
    from filesum.model.cpu import merge, quantise

    settings = read_manifest(folder).model
    base = backbone.load_backbone(settings, observer, verify=True)
    texts = {
        "config": json.dumps(base.config),
        "tokenizer": base.vocabulary.tokenizer.to_str(),
    }
    try:
        layers, ends = merge.merged(base, adapter, settings, folder)
        parts = quantise.quantised(layers, ends, base, settings)
        count = base.config["num_hidden_layers"] + 1
        for part in tracked(parts, "Preparing the model", count, observer):
            if "embedding" in part:
                part |= {
                    k: np.frombuffer(t.encode(), np.uint8) for k, t in texts.items()
                }
            yield part
    except KeyError as error:
        message = f"The backbone {settings.backbone} lacks {error}."
        raise FilesumError(message) from error


def _tidy() -> None:
    """Delete what a killed run left, and the weights that were used longest ago."""
    ours = {place(folder) for folder in shipped().values()}
    others = [path for path in stored() if path not in ours]
    for path in [*home().glob(".filesum-*.tmp"), *others[_OTHERS_KEPT - 1 :]]:
        with suppress(OSError):
            path.unlink()
