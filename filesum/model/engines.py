"""Load a checkpoint on the engine that suits it. torch is imported only if chosen."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

from filesum.model.runtime import Runtime
from filesum.model.settings import ModelSettings
from filesum.project.observer import Observer

# What NVIDIA's driver, AMD's and WSL's leave behind.
_DRIVERS = "/dev/nvidiactl", "/dev/kfd", "/dev/dxg"


def load(
    folder: Path,
    settings: ModelSettings,
    device: str = "auto",
    precision: str = "auto",
    observer: Observer | None = None,
) -> Runtime:
    """Return the checkpoint in ``folder``, ready for inference.

    On a CPU, ``auto`` is int8 on ONNX Runtime. Any other precision runs on torch.
    """
    observer = observer or Observer()
    if device == "auto":
        device = "cuda" if _has_cuda(observer) else "cpu"
    if device == "cpu" and precision == "auto" and runs_light(settings):
        from filesum.model.cpu import prepared

        return prepared.load(folder, settings, observer)
    from filesum.model import backbone, checkpoint, devices

    where = devices.choose_device(device)
    backbone.locate(settings.backbone, settings.revision, observer)
    return checkpoint.load(folder, settings, where, precision)


def runs_light(settings: ModelSettings) -> bool:
    """Say whether a CPU runs this model without torch."""
    has_engine = find_spec("onnxruntime") or not find_spec("torch")
    return settings.architecture == "prefix-lm" and bool(has_engine)


def _has_cuda(observer: Observer) -> bool:
    """Ask torch, unless it is plain that there is no card: its import takes seconds."""
    has_driver = any(map(os.path.exists, _DRIVERS)) or shutil.which("nvidia-smi")
    is_hidden = os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1")
    if not has_driver or is_hidden or not find_spec("torch"):
        return False
    from filesum.model import devices

    return devices.choose_device("auto", observer).type == "cuda"
