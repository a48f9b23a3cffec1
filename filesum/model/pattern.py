"""Equation 6 as one predicate, for torch's tensors and numpy's arrays alike."""

from typing import Any

from filesum.model.settings import ModelSettings


def allowed(
    i: Any, j: Any, is_global: Any, is_identifier: Any, settings: ModelSettings
) -> Any:
    """Say whether rows ``i`` [rows, 1] read columns ``j`` [1, columns].

    The flags are [..., n]. Read backward, a row keeps only its pairs with j <= i,
    unless it is in G. Token 0, the attention sink, then reads only itself.
    """
    backward = settings.direction == "backward"
    if settings.attention == "dense":
        return (j <= i) | (not backward)
    pairs = (
        (abs(i - j) <= settings.window // 2)  # eq. 3
        | (is_global[..., i] | is_global[..., j])  # eq. 4
        | (is_identifier[..., i] & is_identifier[..., j])  # eq. 5
    )
    return pairs & ((j <= i) | (is_global[..., i] & (i > 0))) if backward else pairs
