"""Beam search over many files at once, steered so that each result is one good line."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import torch
from torch import Tensor

from filesum.languages.python.roles import speaks_for_package
from filesum.model import phrasing
from filesum.model.checkpoint import Model
from filesum.model.choice import Line
from filesum.model.inputs import Encoded, Source, encode
from filesum.model.masks import collate, padded_length
from filesum.model.phrasing import Evidence
from filesum.sentences import topic

# The source tokens encoded in one pass, and those held in one decoding cache.
_PREFILL_TOKENS = {"cpu": 1024, "mps": 4096, "cuda": 32768}
_CPU_CACHE_TOKENS = 6144
_CACHE_BYTES_PER_TOKEN = 200_000  # Generous: it also pays for the activations.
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


def generate(
    model: Model, sources: Sequence[Source], widths: Sequence[int], steer: bool = True
) -> list[list[Line]]:
    """Return each source's candidate lines, of at most its width in characters."""
    encoded = [encode(source, model.vocabulary, model.settings) for source in sources]
    waiting = sorted(range(len(sources)), key=lambda at: -len(encoded[at].tokens))
    results: list[list[Line]] = [[] for _ in sources]
    room = _cache_tokens(model.device)
    while waiting:
        length = padded_length(len(encoded[waiting[0]].tokens))
        group = waiting[: max(room // length, 1)]
        searches = [
            _steered(model, widths[at], sources[at]) if steer else _Search(widths[at])
            for at in group
        ]
        try:
            _search(model, [encoded[at] for at in group], searches)
        except torch.OutOfMemoryError as error:
            if len(group) == 1:
                raise MemoryError("the device ran out of memory") from error
            room = len(group) // 2 * length
            continue
        for at, search in zip(group, searches, strict=True):
            path = sources[at].path
            results[at] = [
                replace(line, restates_path=phrasing.restates(line.text, path))
                for line in search.ended or search.closed
            ]
        waiting = waiting[len(group) :]
    return results


def prefill(model: Model, inputs: Sequence[Encoded], beam: int, steps: int) -> Any:
    """Encode inputs in passes of a size that suits the device."""
    longest = padded_length(max(len(each.tokens) for each in inputs))
    size = max(_PREFILL_TOKENS[model.device.type] // longest, 1)
    batches = [
        collate(inputs[at : at + size], model.device)
        for at in range(0, len(inputs), size)
    ]
    return model.network.prefill(batches, beam, steps)


@torch.inference_mode()
def _search(model: Model, inputs: list[Encoded], searches: list[_Search]) -> None:
    beam, steps = model.settings.beam, model.settings.summary_tokens
    cache = prefill(model, inputs, beam, steps)
    moves = [[(0, model.vocabulary.start)] * beam for _ in searches]
    for step in range(steps):
        parents, tokens = torch.tensor(moves, device=model.device).unbind(-1)
        scores = model.network.decode(cache, tokens, parents).log_softmax(-1)
        moves = [
            _advance(model, search, rows, is_last=step == steps - 1)
            for search, rows in zip(searches, scores, strict=True)
        ]
        going = [at for at, search in enumerate(searches) if search.live]
        if not going:
            return
        if len(going) <= len(searches) * 3 // 4:
            cache.keep(torch.tensor(going, device=model.device))
            searches, moves = (
                [searches[at] for at in going],
                [moves[at] for at in going],
            )


def _advance(
    model: Model, search: _Search, scores: Tensor, is_last: bool
) -> list[tuple[int, int]]:
    """Move one beam a step; return the (parent, token) of each of its candidates."""
    vocabulary, beam = model.vocabulary, model.settings.beam
    scores = scores[: len(search.live)]
    for row, line in zip(scores, search.live, strict=True):
        if line.text in search.opening:
            row[search.opening[line.text]] += _VOICE
            row -= row.logsumexp(-1)
    ends = scores[:, [vocabulary.end, vocabulary.encode(".")[0]]].tolist()
    for line, (end, stop) in zip(search.live, ends, strict=True):
        if search.may_end(line.text) or (is_last and search.evidence is None):
            search.ended.append(line.extended("", end))
        elif not search.ended and search.may_end(line.text + "."):
            search.closed.append(line.extended(".", stop))
    top = scores.topk(_PROPOSALS)
    proposals = sorted(
        (-(line.log_probability + score), parent, token, score)
        for parent, (line, row, ids) in enumerate(
            zip(search.live, top.values.tolist(), top.indices.tolist(), strict=True)
        )
        for score, token in zip(row, ids, strict=True)
        if token != vocabulary.end
    )
    best = max((line.log_probability for line in search.ended), default=-torch.inf)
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


def _steered(model: Model, width: int, source: Source) -> _Search:
    own, nearby = f"{source.code}\n{source.path}", source.neighbours
    summaries = [summary for _, summary in nearby]
    is_peer = not speaks_for_package(source.path)
    opening = phrasing.shared_opening(summaries[:_VOICES]) if is_peer else ""
    tokens = model.vocabulary.encode(opening)
    decode = model.vocabulary.tokenizer.decode
    return _Search(
        width,
        Evidence.of(own, *map(" ".join, nearby)),
        phrasing.foreign(own, summaries),
        {decode(tokens[:at]): token for at, token in enumerate(tokens)},
        phrasing.holds_tests(source.code, source.path),
    )


def _cache_tokens(device: torch.device) -> int:
    if device.type == "cuda":
        return torch.cuda.mem_get_info(device)[0] // _CACHE_BYTES_PER_TOKEN
    return _CPU_CACHE_TOKENS
