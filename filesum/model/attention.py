"""SparseCoder attention: three patterns under one softmax per row.

Queries are [b, h, rows, r, d] and already scaled; keys and values are
[b, h, columns, d]. There are h key heads, each shared by r query heads.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from filesum.model.lora import LowRank
from filesum.model.masks import Blocks, Layout, Slots
from filesum.model.settings import ModelSettings

Projections = tuple[Tensor, Tensor, Tensor]


class GlobalProjections(nn.Module):
    """Equation 7: what the global rows add to the ordinary Q, K and V."""

    def __init__(self, width: int, key_width: int, settings: ModelSettings) -> None:
        super().__init__()
        rank = None if settings.global_projections == "full" else settings.global_rank
        self.query = LowRank(width, width, rank)
        self.key = LowRank(width, key_width, rank)
        self.value = LowRank(width, key_width, rank)

    def forward(self, x: Tensor, plain: Projections, slots: Slots) -> Projections:
        """Return Q of the global rows, and K and V of all rows: [b, rows, width]."""
        query, key, value = plain
        query = self.query(take(x, slots.index, 1), take(query, slots.index, 1))
        return query, self.key(x, key), self.value(x, value)


def global_projections(
    width: int, key_width: int, settings: ModelSettings
) -> GlobalProjections | None:
    """Return equation 7's projections, if the settings call for them."""
    if settings.global_projections == "none" or settings.attention == "dense":
        return None
    return GlobalProjections(width, key_width, settings)


def source_attention(
    plain: Projections,
    for_globals: Projections | None,
    layout: Layout,
    dropout: float = 0.0,
) -> Tensor:
    """Attend over the source under equation 6."""
    query, key, value = plain
    if layout.globals is None:
        return _dense(plain, layout, dropout)
    if layout.blocks is None:
        output = attend(query, key, value, layout.bias, dropout)
    else:
        output = _blockwise(plain, layout.blocks, layout.globals, dropout)
    # Eq. 4, i in G: these rows read every token, through eq. 7's projections.
    slots = layout.globals
    for_globals = for_globals or (take(query, slots.index), key, value)
    rows = attend(*for_globals, layout.global_bias, dropout)
    rows = torch.where(
        slots.used[:, None, :, None, None], rows, take(output, slots.index)
    )
    return _put(output, slots.index, rows)


def attend(
    query: Tensor, key: Tensor, value: Tensor, bias: Tensor | None, dropout: float = 0.0
) -> Tensor:
    """Attend with every score in memory. On a CPU this beats the fused kernel."""
    return mix(score(query, key, bias).softmax(-1), value, dropout)


def score(query: Tensor, key: Tensor, bias: Tensor | None) -> Tensor:
    """Return [..., rows, r, columns]; ``bias`` is [b, ..., rows, columns]."""
    scores = (query.flatten(-3, -2) @ key.transpose(-2, -1)).unflatten(
        -2, query.shape[-3:-1]
    )
    return scores if bias is None else scores + bias.unsqueeze(1).unsqueeze(-2)


def mix(weights: Tensor, value: Tensor, dropout: float = 0.0) -> Tensor:
    """Return the weighted sum of the values: [..., rows, r, d]."""
    weights = functional.dropout(weights, dropout) if dropout else weights
    return (weights.flatten(-3, -2) @ value).unflatten(-2, weights.shape[-3:-1])


def take(tensor: Tensor, index: Tensor, dim: int = 2) -> Tensor:
    """Pick each input's own rows; ``index`` is [b, slots]."""
    return tensor.gather(dim, _spread(index, tensor, dim))


def query_heads(x: Tensor, heads: int, size: int) -> Tensor:
    """[b, rows, h r d] to [b, h, rows, r, d]."""
    return x.unflatten(-1, (heads, -1, size)).transpose(1, 2)


def key_heads(x: Tensor, heads: int) -> Tensor:
    """[b, rows, h d] to [b, h, rows, d]."""
    return x.unflatten(-1, (heads, -1)).transpose(1, 2)


def merge_heads(x: Tensor) -> Tensor:
    """[b, h, rows, r, d] to [b, rows, h r d]."""
    return x.transpose(1, 2).flatten(2)


def _blockwise(
    plain: Projections, blocks: Blocks, globals_: Slots, dropout: float
) -> Tensor:
    query, key, value = plain

    def columns(x: Tensor) -> Tensor:
        """Each block's window (eq. 3), then G (eq. 4): [b, h, c, span + g, d]."""
        padded = functional.pad(x, (0, 0, blocks.back, blocks.ahead))
        span = blocks.back + blocks.size + blocks.ahead
        window = padded.unfold(2, span, blocks.size).mT
        shared = take(x, globals_.index)[:, :, None].expand(*window.shape[:3], -1, -1)
        return torch.cat([window, shared], 3)

    scores = score(query.unflatten(2, (-1, blocks.size)), columns(key), blocks.bias)
    output = mix(scores.softmax(-1), columns(value), dropout).flatten(2, 3)

    # Eq. 5. An identifier's row has more columns. All its columns above enter this
    # softmax as one, scored with their log-sum-exp, which makes it the row's only one.
    index = blocks.identifiers.index
    exact = torch.promote_types(scores.dtype, torch.float32)
    near = take(scores.flatten(2, 3), index).to(exact).logsumexp(-1, keepdim=True)
    far = score(take(query, index), take(key, index), blocks.identifier_bias)
    weights = torch.cat([far, near], -1).softmax(-1).to(output.dtype)
    rows = mix(weights[..., :-1], take(value, index), dropout)
    return _put(output, index, rows + weights[..., -1:] * take(output, index))


def _dense(plain: Projections, layout: Layout, dropout: float) -> Tensor:
    query, key, value = plain
    if layout.is_causal:  # Padding comes last, so no real row reads it.
        rows = query.transpose(2, 3).flatten(1, 2)  # [b, h r, rows, d]
        output = functional.scaled_dot_product_attention(
            rows, key, value, None, dropout, True, scale=1.0, enable_gqa=True
        )
        return output.unflatten(1, (key.shape[1], -1)).transpose(2, 3)
    output = functional.scaled_dot_product_attention(
        query.flatten(2, 3), key, value, layout.padding[:, None], dropout, scale=1.0
    )
    return output.unflatten(2, query.shape[2:4])


def _put(tensor: Tensor, index: Tensor, rows: Tensor) -> Tensor:
    return tensor.scatter(2, _spread(index, tensor, 2), rows)


def _spread(index: Tensor, like: Tensor, dim: int) -> Tensor:
    view, shape = [1] * like.dim(), list(like.shape)
    view[0], view[dim], shape[dim] = index.shape[0], index.shape[1], index.shape[1]
    return index.view(view).expand(shape)
