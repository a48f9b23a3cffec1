"""BLEU, ROUGE-L and METEOR for one sentence, from 0 to 100, and their intervals."""

import math
import random
import re
import sys
from collections import Counter
from collections.abc import Callable, Sequence


def tokens(text: str) -> list[str]:
    """Lower-case and split; each punctuation mark and underscore is a token."""
    return re.findall(r"[^\W_]+|\S", text.lower())


def bleu(prediction: str, reference: str) -> float:
    """Sentence BLEU-4 as SparseCoder's authors compute it."""
    said, wanted = tokens(prediction), tokens(reference)
    tiny, total = sys.float_info.min, 0.0
    for n in range(1, 5):
        ours, theirs = (
            Counter(tuple(text[i : i + n]) for i in range(len(text) - n + 1))
            for text in (said, wanted)
        )
        smoothing = 1 if n > 1 else 0
        total += math.log((ours & theirs).total() + smoothing + tiny)
        total -= math.log(ours.total() + smoothing + tiny)
    brevity = min(0, 1 - (len(wanted) + 1) / (len(said) + 1))
    return 100 * math.exp(total / 4 + brevity)


def rouge_l(prediction: str, reference: str, beta: float = 1.2) -> float:
    """The F-measure of the longest common subsequence."""
    return _subsequence_score(tokens(prediction), tokens(reference), beta)


def rouge_l_f1(prediction: str, reference: str) -> float:
    """ROUGE-L as SparseCoder's authors compute it: F1, on whitespace tokens."""
    return _subsequence_score(prediction.lower().split(), reference.lower().split(), 1)


def _subsequence_score(said: list[str], wanted: list[str], beta: float) -> float:
    row = [0] * (len(wanted) + 1)
    for token in said:
        above = row.copy()
        for at, other in enumerate(wanted):
            row[at + 1] = (
                above[at] + 1 if token == other else max(row[at], above[at + 1])
            )
    if not row[-1]:
        return 0.0
    precision, recall = row[-1] / len(said), row[-1] / len(wanted)
    return 100 * (1 + beta**2) * precision * recall / (recall + beta**2 * precision)


class _NoSynonyms:
    """Stands in for WordNet, which would be one more download."""

    def synsets(self, word: str) -> list[str]:
        return []


def meteor(prediction: str, reference: str) -> float:
    """METEOR on exact and stemmed matches. Synonyms are left out."""
    from nltk.translate.meteor_score import single_meteor_score

    said, wanted = tokens(prediction), tokens(reference)
    score = single_meteor_score(
        wanted, said, wordnet=_NoSynonyms(), alpha=0.9, beta=3, gamma=0.5
    )
    return 100 * float(score)


METRICS: dict[str, Callable[[str, str], float]] = {
    "BLEU": bleu,
    "ROUGE-L": rouge_l,
    "METEOR": meteor,
    "ROUGE-L-F1": rouge_l_f1,
}


def interval(values: Sequence[float], rounds: int = 1000) -> tuple[float, float, float]:
    """Return the mean, and its 95% bootstrap interval."""
    chance, count = random.Random(0), len(values)
    means = sorted(sum(chance.choices(values, k=count)) / count for _ in range(rounds))
    return sum(values) / count, means[rounds // 40], means[-1 - rounds // 40]
