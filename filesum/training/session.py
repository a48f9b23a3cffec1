"""Set a training run up: its processes, its folder and its first weights."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from pathlib import Path

import torch

from filesum.errors import FilesumError
from filesum.model import checkpoint
from filesum.model.devices import choose_dtype
from filesum.model.settings import (
    JUDGING,
    SHIPPED,
    SUMMARIES,
    WEIGHTS_FILE,
    read_manifest,
    shipped,
)
from filesum.training.couples import Couples
from filesum.training.loop import Run
from filesum.training.pairs import Data
from filesum.training.recipe import Recipe, load_recipe
from filesum.training.state import STATE_FILE, saved_identity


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
    name: str,
    overrides: Sequence[str],
    folder: Path,
    given: Path | None,
    task: str = SUMMARIES,
) -> Recipe:
    """Load a recipe. A run or a checkpoint of a smaller model keeps that one's."""
    earlier = saved_identity(folder) or (
        given and asdict(read_manifest(given, task).model)
    )
    if earlier and (its := earlier.get("task", SUMMARIES)) != task:
        raise FilesumError(
            f"{folder} holds a run for {its}. Resume it with --task {its}."
        )
    if name == "default" and earlier:
        if task == SUMMARIES and earlier.get("input_version", 1) == 1:
            name = "small"
        elif earlier.get("backbone") == load_recipe("medium").model.backbone:
            name = "medium"
    return load_recipe(name, overrides, task)


def first_weights(
    recipe: Recipe, given: Path | None, from_scratch: bool
) -> Path | None:
    """Return the checkpoint to go on from, or None to start from the backbone."""
    if given and from_scratch:
        raise FilesumError("--from and --from-scratch exclude each other.")
    ours = recipe.model
    has_shipped = (ours.task, ours.architecture) == (SUMMARIES, "prefix-lm")
    if from_scratch or not (given or has_shipped):
        return None
    by_backbone = {read_manifest(f).model.backbone: f for f in shipped().values()}
    start = given or by_backbone.get(ours.backbone, SHIPPED)
    theirs = read_manifest(start, ours.task).model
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
    recipe: Recipe,
    data: Data | Couples,
    folder: Path,
    start: Path | None,
    device: torch.device,
) -> Run:
    """Build the model and the run, resuming if the folder holds one."""
    settings, earlier = recipe.model, []
    if start:
        manifest = read_manifest(start, settings.task)
        earlier = manifest.trained_on
        settings = replace(settings, **{k: getattr(manifest.model, k) for k in JUDGING})
    torch.manual_seed(recipe.training.seed)
    dtype = choose_dtype(device, recipe.training.precision)
    model = checkpoint.build(settings, device, dtype)
    if start:
        checkpoint.assign(model, checkpoint.read_weights(start), start)
    folder.mkdir(parents=True, exist_ok=True)
    return Run(model, recipe, data, folder, earlier)
