"""What the search over tokens asks of an engine. No engine is imported here."""

from collections.abc import Callable, Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from filesum.model.inputs import Encoded, Vocabulary
from filesum.model.settings import ModelSettings

Scores = NDArray[np.float32]
Indices = NDArray[np.int64]


class Decoding(Protocol):
    """The state of b files, each with k candidate lines."""

    def step(self, tokens: Indices, parents: Indices) -> Scores:
        """Add ``tokens`` [b, k] to the candidates ``parents`` [b, k].

        Return the next token's log-probabilities, [b, k, vocabulary], to keep or edit.
        """

    def keep(self, files: list[int]) -> None:
        """Forget all files but these."""


class Runtime(Protocol):
    """A loaded model. After a `MemoryError`, the search tries half as many files."""

    @property
    def vocabulary(self) -> Vocabulary: ...

    @property
    def settings(self) -> ModelSettings: ...

    def capacity(self, length: int) -> int:
        """Return how many sources of this length to decode together: 1 or more."""

    def prefill(
        self,
        inputs: Sequence[Encoded],
        beam: int,
        steps: int,
        read: Callable[[int], None] = lambda files: None,
    ) -> Decoding:
        """Encode the sources, for ``beam`` candidates of up to ``steps`` tokens.

        ``read`` hears how many sources each pass has encoded.
        """

    def likelihood(self, source: Encoded, target: list[int]) -> float:
        """Return the log-probability of the tokens after the source."""


def target(summary: str, model: Runtime) -> list[int]:
    """Return the tokens that the model predicts for a summary, with the end token."""
    tokens = model.vocabulary.encode(summary)
    return [*tokens[: model.settings.summary_tokens - 1], model.vocabulary.end]
