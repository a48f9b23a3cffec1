"""How likely the model finds a given summary, for training and for checking."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from filesum.model.inputs import Encoded
from filesum.model.masks import collate, padded_length
from filesum.model.torch_runtime import Model

_NO_LABEL = -100


@dataclass(frozen=True)
class Example:
    """An encoded source, and the tokens to predict, the end token included."""

    source: Encoded
    target: list[int]


def target(summary: str, model: Model) -> list[int]:
    """Return the summary's tokens."""
    tokens = model.vocabulary.encode(summary)
    return [*tokens[: model.settings.summary_tokens - 1], model.vocabulary.end]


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


@torch.inference_mode()
def log_probabilities(
    model: Model, summary: str, sources: Sequence[Encoded]
) -> list[float]:
    """Return the summary's log-probability after each source."""
    examples = [Example(source, target(summary, model)) for source in sources]
    return (-losses(model.network, model, examples)).tolist()
