"""Choose among the lines that the model offers, and say how sure it is."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

if TYPE_CHECKING:  # Every command imports this module, through the API.
    from filesum.model.settings import ModelSettings

# Nats a token. On dev this halves such lines, and moves neither BLEU nor ROUGE-L.
_RESTATING = 0.3


@dataclass(frozen=True)
class Line:
    """A summary, or the start of one."""

    text: str = ""
    log_probability: float = 0.0
    tokens: int = 0
    restates_path: bool = False

    def extended(self, piece: str, log_probability: float) -> "Line":
        """Return the line with one more token."""
        total = self.log_probability + log_probability
        return Line(self.text + piece, total, self.tokens + 1)


@dataclass(frozen=True)
class Suggestion:
    """A file's lines, best first, and the confidence in the first and in each."""

    lines: tuple[str, ...]
    confidence: float
    confidences: tuple[float, ...] = ()

    def unlike(self, taken: Iterable[str]) -> list[str]:
        """Return the lines, with those that other files have moved to the end."""
        used = {text.lower().rstrip(".") for text in taken}
        return sorted(self.lines, key=lambda line: line.lower().rstrip(".") in used)


def certainty(line: Line, kind: str = "mean") -> float:
    """Return the mean or the total log-probability of the line's tokens."""
    return line.log_probability / (line.tokens if kind == "mean" else 1)


def rank(lines: Sequence[Line], kind: str = "mean") -> list[Line]:
    """Return candidate lines, best first. It costs to say no more than the path."""

    def worth(line: Line) -> float:
        cost = _RESTATING * line.restates_path * line.tokens
        return certainty(Line("", line.log_probability - cost, line.tokens), kind)

    return sorted(lines, key=worth, reverse=True)


def suggest(lines: Sequence[Line], settings: "ModelSettings") -> Suggestion:
    """Rank candidate lines, and judge each."""
    judged: dict[str, float] = {}
    for line in rank(lines, settings.certainty):
        sure = certainty(line, settings.certainty)
        logit = settings.confidence_slope * sure + settings.confidence_offset
        judged.setdefault(line.text.strip(), (1 + math.tanh(logit / 2)) / 2)
    confidences = (*judged.values(),)
    return Suggestion((*judged,), confidences[0] if judged else 0.0, confidences)
