"""Beam search over many files at once, steered so that each result is one good line."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from filesum.languages import language_of
from filesum.model import phrasing
from filesum.model.choice import Line
from filesum.model.inputs import Encoded, Source, encode
from filesum.model.phrasing import Evidence
from filesum.model.runtime import Runtime, Scores
from filesum.sentences import topic

_PROPOSALS = 24
# A search ends when no live candidate is within this many nats of the best line.
_HOPELESS = 2.0
# Nats in favour of each token of an opening that the closest neighbours share. More
# than this scores higher on dev, but puts the opening on files that it does not fit.
_VOICE = 4.0
_VOICES = 3
_ALLOWED = re.compile(r"[ !#-\[\]-~]+")  # Printable ASCII, less quote and backslash.


@dataclass
class _Search:
    """One file's beam. With no evidence, decoding is not steered."""

    width: int
    evidence: Evidence | None = None
    foreign: set[str] = field(default_factory=set)
    opening: dict[str, int] = field(default_factory=dict)  # Text so far: next token.
    is_test: bool = True
    live: list[Line] = field(default_factory=lambda: [Line()])
    ended: list[Line] = field(default_factory=list)
    closed: list[Line] = field(default_factory=list)  # Ended by us, with a full stop.

    def may_end(self, text: str) -> bool:
        if self.evidence is None:
            return bool(text.strip())
        return (
            len(text) <= self.width
            and phrasing.is_whole(text)
            and not phrasing.repeats(text)
            and not phrasing.is_circular(text)
            and not self.foreign & topic(text)
            and not phrasing.invented(text, self.evidence)
            and not phrasing.respells(text, self.evidence)
        )

    def may_grow(self, text: str, piece: str) -> bool:
        if self.evidence is None:
            return True
        text += piece
        if not _ALLOWED.fullmatch(piece) or len(text) + (text[-1] != ".") > self.width:
            return False
        if re.search(r"^[\W_]|^[Tt]his\b|  |[.!?] [A-Z]", text):
            return False
        last = re.split(r"[^\w.]", text)[-1]
        finished = text.removesuffix(last)
        # The last word may still be the beginning of a name that the file has.
        judged = finished if last.lower() in self.evidence.text else text
        return not (
            phrasing.repeats(finished)
            or self.foreign & topic(finished)
            or (phrasing.claims_tests(text) and not self.is_test)
            or phrasing.invented(judged, self.evidence)
            or phrasing.respells(text, self.evidence)
        )


@dataclass
class _Tally:
    """Reports a group's progress. Reading a file is half of it, and its line half."""

    advance: Callable[[float], None]
    reported: float = 0

    def read(self, files: int) -> None:
        self.reach(self.reported + files / 2)

    def reach(self, files: float) -> None:
        if files != self.reported:
            self.advance(files - self.reported)
            self.reported = files


def generate(
    model: Runtime,
    sources: Sequence[Source],
    widths: Sequence[int],
    steer: bool = True,
    advance: Callable[[float], None] = lambda files: None,
) -> list[list[Line]]:
    """Return each source's candidate lines, of at most its width in characters.

    ``advance`` hears of work as it is done, in parts that add up to 1 for each file.
    """
    advance(0)
    encoded = [encode(source, model.vocabulary, model.settings) for source in sources]
    waiting = sorted(range(len(sources)), key=lambda at: -len(encoded[at].tokens))
    results: list[list[Line]] = [[] for _ in sources]
    most = len(sources)
    while waiting:
        group = waiting[: min(model.capacity(len(encoded[waiting[0]].tokens)), most)]
        searches = [
            _steered(model, widths[at], sources[at]) if steer else _Search(widths[at])
            for at in group
        ]
        tally = _Tally(advance)
        try:
            _search(model, [encoded[at] for at in group], searches, tally)
        except MemoryError:
            tally.reach(0)
            if not (most := len(group) // 2):
                raise
            continue
        tally.reach(len(group))
        for at, search in zip(group, searches, strict=True):
            path = sources[at].path
            results[at] = [
                replace(line, restates_path=phrasing.restates(line.text, path))
                for line in search.ended or search.closed
            ]
        waiting = waiting[len(group) :]
    return results


def _search(
    model: Runtime, inputs: list[Encoded], searches: list[_Search], tally: _Tally
) -> None:
    beam, steps = model.settings.beam, model.settings.summary_tokens
    decoding = model.prefill(inputs, beam, steps, tally.read)
    tally.reach(len(inputs) / 2)
    moves = [[(0, model.vocabulary.start)] * beam for _ in searches]
    for step in range(steps):
        parents, tokens = np.array(moves, np.int64).transpose(2, 0, 1)
        scores = decoding.step(tokens, parents)
        moves = [
            _advance(model, search, rows, is_last=step == steps - 1)
            for search, rows in zip(searches, scores, strict=True)
        ]
        going = [at for at, search in enumerate(searches) if search.live]
        tally.reach(len(inputs) - len(going) / 2)
        if not going:
            return
        if len(going) < len(searches):
            decoding.keep(going)
            searches = [searches[at] for at in going]
            moves = [moves[at] for at in going]


def _advance(
    model: Runtime, search: _Search, scores: Scores, is_last: bool
) -> list[tuple[int, int]]:
    """Move one beam a step; return the (parent, token) of each of its candidates."""
    vocabulary, beam = model.vocabulary, model.settings.beam
    scores = scores[: len(search.live)]
    for row, line in zip(scores, search.live, strict=True):
        if line.text in search.opening:
            row[search.opening[line.text]] += _VOICE
            row -= np.log(np.exp(row).sum())
    ends = scores[:, [vocabulary.end, vocabulary.encode(".")[0]]].tolist()
    for line, (end, stop) in zip(search.live, ends, strict=True):
        if search.may_end(line.text) or (is_last and search.evidence is None):
            search.ended.append(line.extended("", end))
        elif not search.ended and search.may_end(line.text + "."):
            search.closed.append(line.extended(".", stop))
    top = np.argpartition(scores, -_PROPOSALS)[:, -_PROPOSALS:].tolist()
    proposals = sorted(
        (-(line.log_probability + score), parent, token, score)
        for parent, (line, ids) in enumerate(zip(search.live, top, strict=True))
        for score, token in zip(scores[parent, ids].tolist(), ids, strict=True)
        if token != vocabulary.end
    )
    best = max((line.log_probability for line in search.ended), default=-math.inf)
    live: dict[str, Line] = {}
    moves = []
    for cost, parent, token, score in proposals:
        if len(live) == beam or (not live and -cost < best - _HOPELESS):
            break
        line, piece = search.live[parent], vocabulary.tokenizer.decode([token])
        if line.text + piece not in live and search.may_grow(line.text, piece):
            live[line.text + piece] = line.extended(piece, score)
            moves.append((parent, token))
    search.live = list(live.values())
    return moves + [(0, vocabulary.end)] * (beam - len(moves))


def _steered(model: Runtime, width: int, source: Source) -> _Search:
    own = "\n".join([source.code, source.path, *source.modules])
    nearby = source.neighbours
    summaries, language = [summary for _, summary in nearby], language_of(source.path)
    is_peer = not language.speaks_for_package(source.path)
    opening = phrasing.shared_opening(summaries[:_VOICES]) if is_peer else ""
    tokens = model.vocabulary.encode(opening)
    decode = model.vocabulary.tokenizer.decode
    return _Search(
        width,
        Evidence.of(own, *map(" ".join, nearby)),
        phrasing.foreign(own, summaries) if model.settings.guard_topic else set(),
        {decode(tokens[:at]): token for at, token in enumerate(tokens)},
        language.holds_tests(source.code, source.path),
    )
