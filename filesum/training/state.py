"""What a run keeps so that it can be resumed: one file, replaced atomically."""

import hashlib
import json
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from filesum.errors import FilesumError
from filesum.project import atomic

STATE_FILE = "resume.safetensors"
FORMAT = 1


@dataclass
class Progress:
    """How far a run has come."""

    identity: dict[str, Any]  # The settings and data that a resumed run must share.
    earlier_runs: list[dict[str, Any]]
    step: int = 0
    best_step: int = 0
    best_loss: float = float("inf")
    evaluations_since_best: int = 0
    log: list[dict[str, float]] = field(default_factory=list)


def save_state(
    folder: Path,
    progress: Progress,
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
    best: dict[str, Tensor],
) -> None:
    """Write the weights, the best weights so far, and Adam's moments."""
    groups = {"weights": network.state_dict(), "best": best}
    groups |= {
        str(i): moments for i, moments in optimizer.state_dict()["state"].items()
    }
    tensors = {
        f"{group}/{name}": tensor.cpu().contiguous()
        for group, members in groups.items()
        for name, tensor in members.items()
    }
    about = {"progress": json.dumps(asdict(progress)), "format": str(FORMAT)}
    data = save(tensors, about | {"sha256": _digest(tensors)})
    atomic.write(folder / STATE_FILE, data)


def saved_identity(folder: Path) -> dict[str, Any]:
    """Return the settings of the folder's run. `load_state` reports any damage."""
    damage = suppress(OSError, SafetensorError, ValueError, KeyError, TypeError)
    with damage, safe_open(folder / STATE_FILE, "pt") as stored:
        return dict(json.loads(stored.metadata()["progress"])["identity"])
    return {}


def load_state(
    folder: Path,
    identity: dict[str, Any],
    network: torch.nn.Module,
    optimizer: torch.optim.Optimizer,
) -> tuple[Progress, dict[str, Tensor]]:
    """Restore a run; return its progress and its best weights."""
    path = folder / STATE_FILE
    try:
        with safe_open(path, "pt") as stored:
            about = stored.metadata()
            if about["format"] != str(FORMAT):
                raise FilesumError(
                    f"{path} is not of format {FORMAT}. Upgrade filesum."
                )
            progress = Progress(**json.loads(about["progress"]))
            tensors = {name: stored.get_tensor(name).clone() for name in stored.keys()}  # noqa: SIM118
        if _digest(tensors) != about["sha256"]:
            raise ValueError("its hash is wrong")
    except (SafetensorError, ValueError, KeyError, TypeError) as error:
        raise FilesumError(
            f"{path} is damaged ({error}). Train again in a new folder."
        ) from error
    for key, value in progress.identity.items():
        if identity.get(key) != value:
            raise FilesumError(
                f"Cannot resume: {key} was {value}, and is now {identity.get(key)}. "
                "Use the first run's data and settings, or a new folder."
            )
    groups: dict[str, dict[str, Tensor]] = {}
    for key, tensor in tensors.items():
        group, _, name = key.partition("/")
        groups.setdefault(group, {})[name] = tensor
    network.load_state_dict(groups.pop("weights"))
    best = groups.pop("best", {})
    moments = {int(index): members for index, members in groups.items()}
    optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})
    return progress, best


def _digest(tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].numpy().tobytes())
    return digest.hexdigest()
