"""Build a model, and save or load what was trained in it."""

import hashlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import safetensors.torch
import torch
from torch import Tensor

from filesum.errors import FilesumError
from filesum.model import int8
from filesum.model.backbone import load_backbone
from filesum.model.devices import choose_dtype
from filesum.model.inputs import Source, encode
from filesum.model.masks import collate
from filesum.model.settings import (
    SETTINGS_FILE,
    WEIGHTS_FILE,
    Manifest,
    ModelSettings,
    read_manifest,
)
from filesum.model.torch_runtime import Model
from filesum.model.transformer import PrefixLM
from filesum.project import atomic

if TYPE_CHECKING:
    from filesum.model.encoder_decoder import EncoderDecoder

# Ordinary source, on which the size of each channel is measured for int8.
_SAMPLE = Source(
    '''from os import path
class Reader(Base):
    """Read the records of a file, in order."""
    def load(self, name: str, limit=10):
        # Skip what is missing.
        return [x for x in self.rows if path.exists(name)]
''',
    "store/reader.py",
)


def build(settings: ModelSettings, device: torch.device, dtype: torch.dtype) -> Model:
    """Return the backbone with untrained additions."""
    backbone = load_backbone(settings)
    network: PrefixLM | EncoderDecoder
    try:
        if settings.architecture == "prefix-lm":
            network = PrefixLM(backbone.weights, backbone.config, settings, dtype)
        else:
            from filesum.model import encoder_decoder

            network = encoder_decoder.EncoderDecoder(
                backbone.weights, backbone.config, settings, dtype
            )
    except KeyError as error:
        raise FilesumError(
            f"The backbone {settings.backbone} lacks {error}."
        ) from error
    return Model(network.to(device), backbone.vocabulary, settings, device)


def read_weights(folder: Path) -> dict[str, Tensor]:
    """Return a checkpoint's tensors, checked against the hash in its settings."""
    manifest, path = read_manifest(folder), folder / WEIGHTS_FILE
    try:
        data = path.read_bytes()
        if hashlib.sha256(data).hexdigest() != manifest.weights_sha256:
            raise FilesumError(
                f"{path} is damaged, or does not belong to {SETTINGS_FILE}. "
                "Restore both, or train again."
            )
        return safetensors.torch.load(data)
    except (OSError, safetensors.SafetensorError) as error:
        raise FilesumError(f"Cannot read {path}: {error}") from error


def assign(model: Model, weights: Mapping[str, Tensor], origin: Path) -> None:
    """Put trained tensors into the network."""
    wanted = {name: t.shape for name, t in model.network.state_dict().items()}
    given = {name: t.shape for name, t in weights.items()}
    if wanted != given:
        odd = min(n for n in wanted.keys() | given if wanted.get(n) != given.get(n))
        raise FilesumError(
            f"The weights in {origin} do not fit these settings and the backbone "
            f"{model.settings.backbone}, first at {odd}."
        )
    model.network.load_state_dict(weights)


def load(
    folder: Path, settings: ModelSettings, device: torch.device, precision: str = "auto"
) -> Model:
    """Return the checkpoint in ``folder``, ready for inference."""
    weights, dtype = read_weights(folder), choose_dtype(device, precision)
    model = build(settings, device, dtype)
    assign(model, weights, folder)
    network = model.network.eval().requires_grad_(False)
    network.freeze()
    # Where there is bf16, it is about as quick, and needs no fitting.
    is_slow = precision == "auto" and dtype == torch.float32
    if is_slow and int8.pays(device) and isinstance(network, PrefixLM):
        batch = collate([encode(_SAMPLE, model.vocabulary, settings)], device)
        summary = [model.vocabulary.start, *model.vocabulary.encode("Read a file.")]
        int8.use_int8(network, lambda: network(batch, torch.tensor([summary])))
    return model


def save(
    folder: Path,
    weights: Mapping[str, Tensor],
    settings: ModelSettings,
    trained_on: list[dict[str, Any]],
) -> None:
    """Write a checkpoint. An adapter is stored in fp16, which halves its size."""
    dtype = torch.float16 if settings.architecture == "prefix-lm" else torch.float32
    data = safetensors.torch.save({k: t.to("cpu", dtype) for k, t in weights.items()})
    manifest = Manifest(settings, hashlib.sha256(data).hexdigest(), trained_on)
    atomic.write(folder / WEIGHTS_FILE, data)
    atomic.write(folder / SETTINGS_FILE, manifest.to_json().encode())
