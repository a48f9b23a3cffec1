"""Who attends to whom: equations 3 to 6, laid out once for all layers.

Shapes: b inputs, n source tokens, g global slots, m identifier slots, and c
blocks of ``size`` rows. A bias is 0 for an allowed pair and very negative for
any other.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional

from filesum.model import pattern
from filesum.model.inputs import Encoded
from filesum.model.settings import ModelSettings

_SHORT = 512
_BLOCK = 32


@dataclass(frozen=True)
class Batch:
    """Padded source tokens, with flags of shape [b, n]."""

    tokens: Tensor
    real: Tensor
    is_global: Tensor
    is_identifier: Tensor  # I - G


@dataclass(frozen=True)
class Slots:
    """Chosen rows. Unused slots point at other rows, each at a different one."""

    index: Tensor  # [b, slots]
    used: Tensor  # [b, slots]


@dataclass(frozen=True)
class Blocks:
    """The biases of the sparse form."""

    size: int
    back: int  # How far the window reaches, each way.
    ahead: int
    bias: Tensor  # [b, c, size, back + size + ahead + g]
    identifiers: Slots
    identifier_bias: Tensor  # [b, m, m]


@dataclass(frozen=True)
class Layout:
    """A batch's mask, in the form that is quickest for its length.

    Without ``globals``, attention is dense.
    """

    padding: Tensor  # [b, 1, n], a bias
    globals: Slots | None = None
    global_bias: Tensor | None = None  # What the rows of G read: [b, 1 or g, n]
    bias: Tensor | None = None  # [b, n, n], for short inputs only
    blocks: Blocks | None = None
    is_causal: bool = False  # Of dense attention.


def padded_length(length: int) -> int:
    """Round up to one of a few sizes, so that compiled kernels are reused."""
    step = max(_BLOCK, 1 << max(length.bit_length() - 4, 0))
    return -(-length // step) * step


def short_length(settings: ModelSettings) -> int:
    """Return the length up to which one masked product beats gathering blocks."""
    return max(_SHORT, 3 * (settings.window // 2))


def collate(inputs: Sequence[Encoded], device: torch.device) -> Batch:
    """Pad inputs to one length."""
    shape = len(inputs), padded_length(max(len(each.tokens) for each in inputs))
    tokens = torch.zeros(shape, dtype=torch.long)
    real, is_global, is_identifier = torch.zeros(3, *shape, dtype=torch.bool)
    for row, each in enumerate(inputs):
        tokens[row, : len(each.tokens)] = torch.tensor(each.tokens)
        real[row, : len(each.tokens)] = True
        is_global[row, each.global_tokens] = True
        is_identifier[row, each.identifier_tokens] = True
    return Batch(*(t.to(device) for t in (tokens, real, is_global, is_identifier)))


def to_bias(allowed: Tensor, dtype: torch.dtype) -> Tensor:
    """Turn flags into a bias. It is finite, so a row of padding gives no NaN."""
    bias = torch.zeros_like(allowed, dtype=dtype)
    return bias.masked_fill_(~allowed, torch.finfo(dtype).min / 4)


def lay_out(
    batch: Batch, settings: ModelSettings, dtype: torch.dtype, short: int | None = None
) -> Layout:
    """Build the mask that `pattern.allowed` defines."""
    padding = to_bias(batch.real[:, None], dtype)
    backward = settings.direction == "backward"
    if settings.attention == "dense":
        return Layout(padding, is_causal=backward)
    n = batch.tokens.shape[1]
    reach = min(settings.window // 2, n)
    at = torch.arange(n, device=padding.device)
    globals_, global_bias = _slots(batch.is_global), padding
    if backward:
        looks = (globals_.index[:, :, None] > 0) | (at == 0)
        global_bias = to_bias(looks & batch.real[:, None], dtype)
    if n > (short_length(settings) if short is None else short):
        blocks = _blocks(batch, reach, backward, globals_, dtype)
        return Layout(padding, globals_, global_bias, blocks=blocks)
    flags = batch.is_global, batch.is_identifier
    pairs = pattern.allowed(at[:, None], at[None], *flags, settings)
    bias = to_bias(pairs & batch.real[:, None], dtype)
    return Layout(padding, globals_, global_bias, bias)


def _blocks(
    batch: Batch, reach: int, backward: bool, globals_: Slots, dtype: torch.dtype
) -> Blocks:
    """Split the mask into three parts that share no pair."""
    size, ahead = _BLOCK, 0 if backward else reach
    span, device = reach + size + ahead, batch.real.device
    columns = torch.arange(span, device=device)
    offset = columns - reach - columns[:size, None]  # j - i
    in_window = (offset >= -reach) & (offset <= ahead)  # eq. 3
    ordinary = functional.pad(batch.real & ~batch.is_global, (reach, ahead))
    local = ordinary.unfold(1, span, size)[:, :, None] & in_window  # [b, c, size, span]
    to_global = globals_.used[:, None, None].expand(*local.shape[:3], -1)  # eq. 4

    names = _slots(batch.is_identifier)
    behind = names.index[:, :, None] - names.index[:, None]  # i - j
    apart = (behind if backward else behind.abs()) > reach
    between = names.used[:, :, None] & names.used[:, None] & apart  # eq. 5
    if backward:
        rows = torch.arange(batch.real.shape[1], device=device).view(-1, size, 1)
        to_global = to_global & (globals_.index[:, None, None] <= rows)
    bias = to_bias(torch.cat([local, to_global], -1), dtype)
    return Blocks(size, reach, ahead, bias, names, to_bias(between, dtype))


def _slots(chosen: Tensor) -> Slots:
    count = -(-max(int(chosen.sum(1).max()), 1) // _BLOCK) * _BLOCK
    index = (~chosen).to(torch.uint8).argsort(dim=1, stable=True)[:, :count]
    return Slots(index.contiguous(), chosen.gather(1, index))
