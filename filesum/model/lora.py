"""Frozen linear layers, and the low-rank updates that are trained on top."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class LowRank(nn.Module):
    """The update BA, with B zero at the start. Without a rank, B is a full matrix."""

    def __init__(self, inputs: int, outputs: int, rank: int | None) -> None:
        super().__init__()
        bound = inputs**-0.5
        self.a = (
            nn.Parameter(torch.empty(rank, inputs).uniform_(-bound, bound))
            if rank
            else None
        )
        self.b = nn.Parameter(torch.zeros(outputs, rank or inputs))

    def forward(self, x: Tensor, base: Tensor) -> Tensor:
        """Return ``base`` + BAx."""
        if self.a is not None:
            x = functional.linear(x, self.a.to(x.dtype))
        return base + functional.linear(x, self.b.to(x.dtype))


class Adapted(nn.Module):
    """A frozen weight W, used as W + BA."""

    weight: Tensor

    def __init__(self, weight: Tensor, rank: int) -> None:
        super().__init__()
        self.register_buffer("weight", weight, persistent=False)
        self.lora: LowRank | None = LowRank(weight.shape[1], weight.shape[0], rank)
        self.quick: nn.Module | None = None  # A quicker, rougher product to train with.

    def forward(self, x: Tensor) -> Tensor:
        """Apply the layer."""
        if self.quick is not None and torch.is_grad_enabled():
            y: Tensor = self.quick(x)
        else:
            y = functional.linear(x, self.weight)
        return y if self.lora is None else self.lora(x, y)

    @torch.no_grad()
    def merge(self) -> None:
        """Fold the update into the weight, for inference."""
        if self.lora is not None and self.lora.a is not None:
            merged = torch.addmm(self.weight.float(), self.lora.b, self.lora.a)
            self.weight, self.lora = merged.to(self.weight.dtype), None
