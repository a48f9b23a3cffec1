"""Score files, and the definitions in them, by BM25F over a query's terms."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from filesum.retrieval.index import FIELDS, Entry
from filesum.retrieval.terms import asked, joined, terms

# These were chosen on the dev repositories of benchmarks/search.py.
_WEIGHTS = 3.0, 0.5, 0.6  # Name, docstring and body. A docstring is in the body too.
_SUMMARY = 2.0
_FOLDER = 0.6  # A term of the file's name counts 1, shared among its words.
_PART_OF_A_WORD = 0.7  # As "auth" is of "authentication".
_JOINED = 0.5
_BEST_PART = 0.3  # Its share in a file's score.
_K1, _B_FILE, _B_PART = 2.5, 0.5, 0.3


@dataclass
class Score:
    """How well a file fits, and each of its parts that fits at all."""

    file: float = 0
    parts: defaultdict[int, float] = field(default_factory=lambda: defaultdict(float))


def scores(query: str, entries: Sequence[Entry]) -> list[Score]:
    """Return each entry's score. One that has none of the terms scores 0."""
    weights = dict.fromkeys(joined(query), _JOINED) | dict.fromkeys(asked(query), 1.0)
    found = [Score() for _ in entries]
    paths = [_path_terms(entry.file.relative) for entry in entries]
    lengths = [[sum(e.sizes[f :: len(FIELDS)]) for f in FIELDS] for e in entries]
    totals = [sum(length[f] for length in lengths) or 1 for f in FIELDS]
    parts = sum(len(entry.sizes) for entry in entries) // len(FIELDS)
    for term, weight in weights.items():
        in_parts, in_files = [], []
        for entry, length in zip(entries, lengths, strict=True):
            in_part: defaultdict[int, float] = defaultdict(float)
            in_file = 0.0
            for slot, count in entry.counts(term):
                part, f = divmod(slot, len(FIELDS))
                size = entry.sizes[slot] * parts / totals[f]
                in_part[part] += _WEIGHTS[f] * count / _norm(size, _B_PART)
                size = length[f] * len(entries) / totals[f]
                in_file += _WEIGHTS[f] * count / _norm(size, _B_FILE)
            if 0 in in_part and term in terms(entry.summary):
                in_file += _SUMMARY
            in_parts.append(in_part)
            in_files.append(in_file)
        # A repository has too few files to tell a rare word from a common one, so
        # rarity is counted over definitions.
        in_paths = [_in_path(term, *path, loosely=weight == 1) for path in paths]
        holders = max(sum(map(len, in_parts)), sum(map(bool, in_paths)))
        worth = weight * math.log(1 + (parts - holders + 0.5) / (holders + 0.5))
        for number, score in enumerate(found):
            score.file += worth * (_saturated(in_files[number]) + in_paths[number])
            for part, frequency in in_parts[number].items():
                score.parts[part] += worth * _saturated(frequency)
    for score in found:
        best = max(score.parts.values(), default=0)
        score.file += _BEST_PART * (best - score.file)
    return found


def _norm(relative_size: float, b: float) -> float:
    return 1 - b + b * relative_size


def _saturated(frequency: float) -> float:
    return frequency / (frequency + _K1)


def _path_terms(relative: str) -> tuple[list[str], list[str]]:
    path = PurePosixPath(relative)
    return terms(path.stem), terms(str(path.parent))


def _in_path(term: str, name: list[str], folders: list[str], *, loosely: bool) -> float:
    """Files' names are clipped and run together more than any other words."""
    if term in name:
        return 1 / len(name)
    for word in name if loosely and len(term) > 3 else ():
        clipped = len(word) > 3 and term.startswith(word)
        if clipped or word.startswith(term) or word.endswith(term):
            return _PART_OF_A_WORD / len(name)
    return _FOLDER if term in folders else 0
