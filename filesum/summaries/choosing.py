"""Put the model's lines in the order in which they are offered for one file."""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from filesum.model.choice import Suggestion
from filesum.sentences import topic

# The share of their words that two lines may have in common, and both be worth reading.
_NEAR_COPY = 0.6


@dataclass(frozen=True)
class Offer:
    """A line, and the model's confidence in that very line."""

    text: str
    confidence: float


def offers(
    suggestion: Suggestion, is_taken: Callable[[str], bool], lost: Iterable[str] = ()
) -> list[Offer]:
    """Return the lines, best first and taken ones last. None has a ``lost`` name."""
    confidence = dict(zip(suggestion.lines, suggestion.confidences, strict=True))
    lines = suggestion.unlike(filter(is_taken, suggestion.lines))
    gone = re.compile("|".join(rf"(?<!\w){re.escape(n)}(?!\w)" for n in lost) or "(?!)")
    return [Offer(line, confidence[line]) for line in lines if not gone.search(line)]


def distinct(offered: Sequence[Offer], count: int = 3) -> list[Offer]:
    """Return the best few, without near copies of a better one."""
    kept: list[Offer] = []
    for offer in offered:
        if not any(_is_near_copy(offer.text, each.text) for each in kept):
            kept.append(offer)
    return kept[:count]


def _is_near_copy(line: str, other: str) -> bool:
    one, two = topic(line), topic(other)
    return len(one ^ two) <= 1 or len(one & two) > _NEAR_COPY * len(one | two)
