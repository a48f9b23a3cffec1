"""Choose where the model runs, and in what precision."""

import os

import torch

from filesum.errors import FilesumError
from filesum.project.observer import Observer


def choose_device(name: str, observer: Observer | None = None) -> torch.device:
    """Resolve ``--device``. MPS is used only when it is asked for."""
    wanted = name
    if name == "auto":
        name = "cuda" if torch.cuda.is_available() else "cpu"
    if not getattr(torch, name).is_available():
        raise FilesumError(
            f"--device {name}: this torch finds no such device. Use --device cpu."
        )
    if name != "cuda":
        return torch.device(name)
    device = torch.device(name, int(os.environ.get("LOCAL_RANK", 0)))
    try:
        # A card is "available" even if this build has no kernels for it. Run one.
        torch.ones(1, device=device).add_(1).item()
    except RuntimeError as error:
        cause = str(error).strip().partition("\n")[0]
        problem = f"torch {torch.__version__} cannot run on this GPU ({cause})"
        if wanted != "auto":
            raise FilesumError(
                f"--device cuda: {problem}. Install a build for it, "
                "or use --device cpu."
            ) from error
        (observer or Observer()).note(f"{problem}; using the CPU")
        return torch.device("cpu")
    return device


def choose_dtype(device: torch.device, precision: str = "auto") -> torch.dtype:
    """Return bf16 where the hardware has it. Emulated, it is slower than fp32."""
    if precision != "auto":
        return {"bf16": torch.bfloat16, "fp32": torch.float32}[precision]
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = (
            device.type == "cpu"
            and torch.cpu._is_avx512_bf16_supported()
            # This one heeds ONEDNN_MAX_CPU_ISA.
            and torch.ops.mkldnn._is_mkldnn_bf16_supported()
        )
    return torch.bfloat16 if native else torch.float32
