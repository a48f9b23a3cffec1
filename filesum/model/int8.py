"""Multiply by the frozen weights in int8, forward and backward, while training.

Rows are quantised as they come. A few channels of the backbone's activations are
far larger than the rest, so part of each channel's size is moved into the weight
first, as in SmoothQuant.
"""

from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from filesum.model.lora import Adapted


class Int8Product(nn.Module):
    """Stands in for ``linear(x, weight)``, given inputs like ``sample``."""

    balance: Tensor
    ahead: Tensor
    ahead_scale: Tensor
    back: Tensor
    back_scale: Tensor

    def __init__(self, weight: Tensor, sample: Tensor) -> None:
        super().__init__()
        size = sample.float().square().mean(0).sqrt().clamp(min=1e-4)
        balance = (weight.float().square().mean(0).sqrt().clamp(min=1e-4) / size).sqrt()
        ahead, ahead_scale = _quantise((weight / balance).T.contiguous(), 0)
        back, back_scale = _quantise(weight, 0)
        for name, tensor in {
            "balance": balance,
            "ahead": ahead,
            "ahead_scale": ahead_scale,
            "back": back,
            "back_scale": back_scale,
        }.items():
            self.register_buffer(name, tensor, persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        """Return the product."""
        product: Tensor = _Product.apply(  # type: ignore[no-untyped-call]
            x, self.balance, self.ahead, self.ahead_scale, self.back, self.back_scale
        )
        return product


def pays(device: torch.device) -> bool:
    """Without VNNI, torch's int8 product is some 35 times slower than fp32."""
    return device.type == "cpu" and bool(torch.cpu._is_vnni_supported())


@torch.no_grad()
def use_int8(network: nn.Module, run_sample: Callable[[], object]) -> None:
    """Give each frozen layer an int8 product, fitted to one forward pass."""

    def fit(layer: Adapted, inputs: tuple[Tensor]) -> None:
        # Token 0, the attention sink, is unlike all others.
        layer.for_training = Int8Product(layer.weight, inputs[0][:, 1:].flatten(0, 1))

    layers = [module for module in network.modules() if isinstance(module, Adapted)]
    hooks = [layer.register_forward_pre_hook(fit) for layer in layers]
    run_sample()
    for hook in hooks:
        hook.remove()


class _Product(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, balance: Tensor, *weights: Tensor) -> Tensor:
        ctx.save_for_backward(*weights[2:])
        return _multiply(x * balance, *weights[:2]).to(x.dtype)

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor | None, ...]:
        (gradient,) = gradients
        return _multiply(gradient, *ctx.saved_tensors).to(gradient.dtype), *[None] * 5


def _multiply(x: Tensor, weight: Tensor, weight_scale: Tensor) -> Tensor:
    rows, scale = _quantise(x.flatten(0, -2), -1)
    return (torch._int_mm(rows, weight) * scale * weight_scale).unflatten(
        0, x.shape[:-1]
    )


def _quantise(x: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    scale = x.float().abs().amax(dim, keepdim=True).clamp(min=1e-20) / 127
    return (x * scale.reciprocal()).round().to(torch.int8), scale
