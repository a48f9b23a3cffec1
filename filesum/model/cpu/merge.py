"""Fold an adapter into its backbone, a layer at a time, with numpy alone."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import ml_dtypes  # noqa: F401  (It teaches numpy bfloat16.)
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

from filesum.errors import FilesumError
from filesum.model.adapter import require_fit
from filesum.model.backbone import TENSORS, Backbone
from filesum.model.cpu.engine import Arrays
from filesum.model.settings import WEIGHTS_FILE, ModelSettings

PRODUCTS = {
    "qkv": ("self_attn.q", "self_attn.k", "self_attn.v"),
    "out": ("self_attn.o",),
    "gate_up": ("mlp.gate", "mlp.up"),
    "down": ("mlp.down",),
}


def merged(
    base: Backbone, adapter: bytes, settings: ModelSettings, origin: Path
) -> tuple[Iterator[Arrays], Arrays]:
    """Return the layers in fp32, and the embedding, last norm and head.

    A tensor that the backbone lacks is a `KeyError`.
    """
    try:
        trained = safetensors.numpy.load(adapter)
    except safetensors.SafetensorError as error:
        raise FilesumError(f"Cannot read {origin / WEIGHTS_FILE}: {error}") from error
    given = {name: tensor.shape for name, tensor in trained.items()}
    require_fit(_shapes(base.config, settings), given, settings, origin)
    embedding = _read(base, "model.embed_tokens")
    ends = {"embedding": embedding, "norm": _read(base, "model.norm").astype("f4")}
    try:
        ends["head"] = _read(base, "lm_head")
    except KeyError:
        ends["head"] = embedding
    depths = range(base.config["num_hidden_layers"])
    return (_layer(base, trained, depth) for depth in depths), ends


def _layer(base: Backbone, trained: Arrays, depth: int) -> Arrays:
    def read(*names: str) -> NDArray[np.float32]:
        parts = [_read(base, f"model.layers.{depth}.{name}") for name in names]
        return np.concatenate([part.astype(np.float32) for part in parts])

    own = {
        name.removeprefix(prefix): tensor.astype(np.float32)
        for name, tensor in trained.items()
        if name.startswith(prefix := f"layers.{depth}.")
    }
    layer = {
        "attention_norm": read("input_layernorm"),
        "mlp_norm": read("post_attention_layernorm"),
    }
    for name, parts in PRODUCTS.items():
        layer[name] = read(*(f"{part}_proj" for part in parts))
        layer[name] += own[f"{name}.lora.b"] @ own[f"{name}.lora.a"]
    for name in ("query", "key", "value"):
        if (b := own.get(f"for_globals.{name}.b")) is not None:
            whole = np.eye(b.shape[1], dtype=np.float32)  # A full update has no A.
            layer[f"{name}_a"] = own.get(f"for_globals.{name}.a", whole)
            layer[f"{name}_b"] = b
    return layer


def _read(base: Backbone, name: str) -> NDArray[Any]:
    # Opened for each tensor, so that the pages that were read do not stay in memory.
    with safetensors.safe_open(base.folder / TENSORS, "numpy") as file:
        if f"{name}.weight" not in file.keys():  # noqa: SIM118  (It is no dict.)
            raise KeyError(f"{name}.weight")
        return file.get_tensor(f"{name}.weight")


def _shapes(
    config: dict[str, Any], settings: ModelSettings
) -> dict[str, tuple[int, ...]]:
    """Return the tensors that an adapter with these settings has."""
    width, inner = config["hidden_size"], config["intermediate_size"]
    keys = width // config["num_attention_heads"] * config["num_key_value_heads"]
    rank = settings.lora_rank
    updates: dict[str, tuple[int, int | None, int]] = {
        "qkv.lora": (width + 2 * keys, rank, width),
        "out.lora": (width, rank, width),
        "gate_up.lora": (2 * inner, rank, width),
        "down.lora": (width, rank, inner),
    }
    if settings.global_projections != "none" and settings.attention == "sparse":
        low = None if settings.global_projections == "full" else settings.global_rank
        for name, outputs in {"query": width, "key": keys, "value": keys}.items():
            updates[f"for_globals.{name}"] = outputs, low, width
    shapes: dict[str, tuple[int, ...]] = {}
    for depth in range(config["num_hidden_layers"]):
        for name, (outputs, between, inputs) in updates.items():
            shapes[f"layers.{depth}.{name}.b"] = outputs, between or inputs
            if between:
                shapes[f"layers.{depth}.{name}.a"] = between, inputs
    return shapes
