"""Set a training run up: its processes, its folder and its first weights."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path

import torch
from torch import distributed

from filesum.errors import FilesumError
from filesum.model import checkpoint
from filesum.model.devices import choose_dtype
from filesum.model.settings import SHIPPED, WEIGHTS_FILE, read_manifest, shipped
from filesum.training.loop import Run
from filesum.training.pairs import Data
from filesum.training.recipe import Recipe, load_recipe
from filesum.training.state import STATE_FILE, saved_identity


@contextmanager
def process_group(device: torch.device) -> Iterator[None]:
    """Join the other processes, if ``torchrun`` started several."""
    if int(os.environ.get("WORLD_SIZE", 1)) == 1:
        yield
        return
    if device.type == "cuda":
        torch.cuda.set_device(device)
    distributed.init_process_group("nccl" if device.type == "cuda" else "gloo")
    try:
        yield
    finally:
        distributed.destroy_process_group()


def require_free(folder: Path, resume: bool) -> None:
    """Refuse to train over weights that this run did not make."""
    if (folder / STATE_FILE).exists():
        if not resume:
            raise FilesumError(
                f"{folder} already holds a run. "
                "Pass --resume, or choose another --output."
            )
    elif (folder / WEIGHTS_FILE).exists():
        raise FilesumError(
            f"{folder} holds weights, but no {STATE_FILE} to resume from. Choose "
            f"another --output; `--from {folder}` goes on from these weights."
        )


def choose_recipe(
    name: str, overrides: Sequence[str], folder: Path, given: Path | None
) -> Recipe:
    """Load a recipe. A run or a checkpoint that began under `small` keeps it."""
    earlier = saved_identity(folder) or (given and asdict(read_manifest(given).model))
    if name == "default" and earlier and earlier.get("input_version", 1) == 1:
        name = "small"
    return load_recipe(name, overrides)


def first_weights(
    recipe: Recipe, given: Path | None, from_scratch: bool
) -> Path | None:
    """Return the checkpoint to go on from, or None to start from the backbone."""
    if given and from_scratch:
        raise FilesumError("--from and --from-scratch exclude each other.")
    if from_scratch or (not given and recipe.model.architecture != "prefix-lm"):
        return None
    ours = recipe.model
    by_backbone = {read_manifest(f).model.backbone: f for f in shipped().values()}
    start = given or by_backbone.get(ours.backbone, SHIPPED)
    theirs = read_manifest(start).model
    # Dense attention has no use for equation 7, so its tensors differ too.
    shape = "architecture backbone revision attention global_projections"
    for key in [*shape.split(), "global_rank", "lora_rank"]:
        if getattr(theirs, key) != getattr(ours, key):
            raise FilesumError(
                f"The recipe's {key} is {getattr(ours, key)}, but that of "
                f"{given or 'the shipped adapter'} is {getattr(theirs, key)}. "
                "Pass --from-scratch."
            )
    return start


def prepare(
    recipe: Recipe, data: Data, folder: Path, start: Path | None, device: torch.device
) -> Run:
    """Build the model and the run, resuming if the folder holds one."""
    settings, earlier = recipe.model, []
    if start:
        manifest = read_manifest(start)
        earlier = manifest.trained_on
        settings = replace(
            settings,
            certainty=manifest.model.certainty,
            fit_scale=manifest.model.fit_scale,
            confidence_slope=manifest.model.confidence_slope,
            confidence_offset=manifest.model.confidence_offset,
            min_confidence=manifest.model.min_confidence,
        )
    torch.manual_seed(recipe.training.seed)
    dtype = choose_dtype(device, recipe.training.precision)
    model = checkpoint.build(settings, device, dtype)
    if start:
        checkpoint.assign(model, checkpoint.read_weights(start), start)
    folder.mkdir(parents=True, exist_ok=True)
    return Run(model, recipe, data, folder, earlier)
