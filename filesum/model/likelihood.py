"""How likely the model finds a given summary, on torch."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from filesum.model.inputs import Encoded
from filesum.model.masks import collate, padded_length
from filesum.model.runtime import target
from filesum.model.torch_runtime import Model

__all__ = ["Example", "losses", "micro_batches", "target"]

_NO_LABEL = -100


@dataclass(frozen=True)
class Example:
    """An encoded source, and the tokens to predict, the end token included."""

    source: Encoded
    target: list[int]


def micro_batches(examples: Sequence[Example], tokens: int) -> Iterator[list[Example]]:
    """Group examples of like length, at most ``tokens`` padded tokens to a group."""
    left = sorted(examples, key=lambda each: -len(each.source.tokens))
    while left:
        count = max(tokens // padded_length(len(left[0].source.tokens)), 1)
        yield left[:count]
        left = left[count:]


def losses(network: torch.nn.Module, model: Model, group: Sequence[Example]) -> Tensor:
    """Return each example's summed negative log-likelihood."""
    targets = [torch.tensor(each.target) for each in group]
    labels = pad_sequence(targets, True, _NO_LABEL).to(model.device)
    labels = functional.pad(labels, (0, -labels.shape[1] % 8), value=_NO_LABEL)
    given = functional.pad(labels[:, :-1], (1, 0), value=model.vocabulary.start)
    batch = collate([each.source for each in group], model.device)
    logits = network(batch, given.clamp(min=0))
    flat = functional.cross_entropy(
        logits.flatten(0, 1), labels.flatten(), reduction="none"
    )
    return flat.view_as(labels).sum(1)
