"""Multiply by the frozen weights in int8.

Rows are quantised as they come. A few channels of the backbone's activations are
far larger than the rest, so part of each channel's size is moved into the weight
first, as in SmoothQuant.
"""

import os
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from filesum.model.lora import Adapted


class Int8Product(nn.Module):
    """Stands in for ``linear(x, weight)``, given inputs like ``sample``."""

    def __init__(self, weight: Tensor, sample: Tensor, trains: bool) -> None:
        super().__init__()
        self.balance = (_typical(weight) / _typical(sample)).sqrt()
        ahead, scale = _quantise(weight / self.balance, 1)
        self.ahead = ahead.T, scale.T
        self.back = _quantise(weight, 0) if trains else None

    def forward(self, x: Tensor) -> Tensor:
        """Return the product."""
        if self.back is None:
            return _multiply(x * self.balance, *self.ahead)
        return _Product.apply(  # type: ignore[no-untyped-call]
            x, self.balance, *self.ahead, *self.back
        )


def pays(device: torch.device) -> bool:
    """Without VNNI, torch's int8 product is some 35 times slower than fp32."""
    is_capped = "ONEDNN_MAX_CPU_ISA" in os.environ
    return device.type == "cpu" and torch.cpu._is_vnni_supported() and not is_capped


@torch.no_grad()
def use_int8(network: nn.Module, run_sample: Callable[[], object]) -> None:
    """Give each frozen layer an int8 product, fitted to one forward pass.

    A layer whose update is merged will not train, and gives up its exact weight.
    """

    def fit(layer: Adapted, inputs: tuple[Tensor], output: Tensor) -> None:
        # Token 0, the attention sink, is unlike all others.
        sample = inputs[0][:, 1:].flatten(0, 1)
        layer.quick = Int8Product(layer.weight, sample, trains=layer.lora is not None)
        if layer.lora is None:
            layer.weight = torch.empty(0)

    layers = [module for module in network.modules() if isinstance(module, Adapted)]
    hooks = [layer.register_forward_hook(fit) for layer in layers]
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
    product = torch._int_mm(rows, weight).float().mul_(scale).mul_(weight_scale)
    return product.unflatten(0, x.shape[:-1])


def _quantise(x: Tensor, dim: int) -> tuple[Tensor, Tensor]:
    scale = x.float().abs().amax(dim, keepdim=True).clamp(min=1e-20) / 127
    return (x * scale.reciprocal()).round_().to(torch.int8), scale


def _typical(rows: Tensor) -> Tensor:
    return rows.float().square().mean(0).sqrt().clamp(min=1e-4)
