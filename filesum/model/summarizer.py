"""Summaries from the cache, or else from the model, which is loaded only then."""

import os
import threading
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from filesum.model.choice import Line, Suggestion, suggest
from filesum.model.inputs import Source, encode
from filesum.model.settings import SHIPPED, WEIGHTS_FILE, ModelSettings, read_manifest
from filesum.project.cache import Cache, digest
from filesum.project.config import Config
from filesum.project.observer import Observer

if TYPE_CHECKING:
    from filesum.model.torch_runtime import Model

# A file's path and main names are enough to tell it from its neighbours.
_FIT_BUDGET = 128
_LOADING = threading.Lock()


@dataclass(frozen=True)
class Request:
    """One file to sum up in at most ``width`` characters."""

    path: Path
    source: Source
    width: int


class Summarizer:
    """One checkpoint on one device."""

    def __init__(self, config: Config, observer: Observer) -> None:
        self.folder = Path(config.model or SHIPPED)
        manifest = read_manifest(self.folder)
        self.settings = replace(
            manifest.model, budget=config.budget or manifest.model.budget
        )
        self._observer = observer
        weights = self.folder / WEIGHTS_FILE
        changed = weights.stat().st_mtime_ns if weights.exists() else None
        self._identity = self.folder, manifest.model, config.device, changed
        # The last two decide the precision, and so may change a word.
        machine = [
            os.environ.get(n) for n in ("ONEDNN_MAX_CPU_ISA", "CUDA_VISIBLE_DEVICES")
        ]
        self._stamp = digest(manifest, self.settings, changed, config.device, machine)

    @cached_property
    def model(self) -> "Model":
        """The loaded model."""
        with _LOADING:
            model = _load(*self._identity)
        self._observer.model_loaded()
        return replace(model, settings=self.settings)

    def suggest(self, requests: Sequence[Request], cache: Cache) -> list[Suggestion]:
        """Return a suggestion for each request."""
        stored = [cache.get(*self._key(request)) for request in requests]
        if missing := [at for at, lines in enumerate(stored) if lines is None]:
            from filesum.model.generate import generate

            sources = [requests[at].source for at in missing]
            found = generate(
                self.model, sources, [requests[at].width for at in missing]
            )
            for at, lines in zip(missing, found, strict=True):
                stored[at] = [vars(line) for line in lines]
                cache.put(*self._key(requests[at]), stored[at])
            cache.flush()
        return [
            suggest([Line(**each) for each in lines], self.settings) for lines in stored
        ]

    def fit(
        self, path: Path, summary: str, sources: Sequence[Source], cache: Cache
    ) -> list[float]:
        """Return the log-probability of the file's summary after each source."""
        stamp = digest(self._stamp, summary, sources)
        stored: list[float] | None = cache.get("fit", path, stamp)
        if stored is None:
            from filesum.model.likelihood import log_probabilities

            settings = replace(self.settings, budget=_FIT_BUDGET)
            inputs = [encode(each, self.model.vocabulary, settings) for each in sources]
            stored = log_probabilities(self.model, summary, inputs)
            cache.put("fit", path, stamp, stored)
        return stored

    def _key(self, request: Request) -> tuple[str, Path, str]:
        # A file may be asked about twice in one run, with different neighbours.
        kind = f"summary, {digest(request.source.neighbours)[:2]}"
        return kind, request.path, digest(self._stamp, request.source, request.width)


@lru_cache(1)  # A program that calls again finds the last model still loaded.
def _load(folder: Path, settings: ModelSettings, device: str, _: object) -> "Model":
    from filesum.model import checkpoint, devices

    return checkpoint.load(folder, settings, devices.choose_device(device))
