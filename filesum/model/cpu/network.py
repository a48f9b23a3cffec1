"""Take sources and summaries through the layers, behind the search's protocol.

Nothing is padded, and each row is rounded by itself, so a file's scores do not depend
on the files that are decoded with it.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from filesum.model.cpu import engine
from filesum.model.cpu.engine import Arrays
from filesum.model.cpu.tiles import Tile, tiles, to_bias
from filesum.model.inputs import Encoded, Vocabulary
from filesum.model.runtime import Decoding, Indices, Scores
from filesum.model.settings import ModelSettings

_ROWS = 512  # In one pass of the MLP.
_SPARE = 32  # Columns by which a file's memory grows.
_MEMORY_BYTES = 320 << 20  # For the keys and values of the files decoded together.


def constants(config: dict[str, Any], positions: Indices) -> Arrays:
    """Return what all layers take: the backbone's sizes, and the rows' rotation."""
    size = config["hidden_size"] // config["num_attention_heads"]
    theta = config.get("rope_theta") or config["rope_parameters"]["rope_theta"]
    frequencies = (theta ** -(np.arange(0, size, 2) / size)).astype(np.float32)
    angles = positions[None, :, None].astype(np.float32) * frequencies
    cos, sin = np.cos(angles), np.sin(angles)
    return {
        "heads": np.array(config["num_key_value_heads"], np.int64),
        "size": np.array(size, np.int64),
        "epsilon": np.array(config["rms_norm_eps"], np.float32),
        "cos": np.concatenate([cos, cos], -1),
        "sin": np.concatenate([-sin, sin], -1),
    }


def source_attention(given: Arrays, parts: Iterable[Tile]) -> Scores:
    """Attend under equation 6. ``given`` holds a layer and its projections."""
    mixed = np.empty_like(given["query"])
    for tile in parts:
        heads, rows = given, tile.rows
        if tile.is_global and "query_a" in given:  # eq. 7
            heads = engine.run("globals", given | {"index": rows[None]})
            query = heads["query"]
        else:
            query = given["query"].take(rows, 2)
        key, value = (heads[name].take(tile.columns, 2) for name in ("key", "value"))
        mixed[:, :, rows] = _attend(query, key, value, tile.bias)
    return mixed


@dataclass
class _Memory:
    """One file's keys and values: the source's, then each summary token's in turn."""

    layers: list[Scores]  # [2, 1, h, columns, d]
    source: int
    filled: int

    def add(self, count: int) -> None:
        self.filled += count
        if (lacking := self.filled - self.layers[0].shape[3]) > 0:
            for at, stored in enumerate(self.layers):
                self.layers[at] = _widened(stored, max(lacking, _SPARE))


@dataclass(frozen=True)
class Model:
    """Prepared weights with all that is needed to feed them."""

    config: dict[str, Any]
    layers: list[Arrays]
    shared: Arrays  # The embedding, the head, and how activations are rounded.
    vocabulary: Vocabulary
    settings: ModelSettings
    prefix: str = ""  # "exact_" for weights that are not quantised.

    def capacity(self, length: int) -> int:
        """Return how many sources of this length to decode together."""
        config = self.config
        share = config["num_attention_heads"] // config["num_key_value_heads"]
        column = 2 * 4 * len(self.layers) * config["hidden_size"] // share
        # Each step reads all weights once, so a larger model wants more files.
        weights = sum(each.nbytes for each in self.layers[0].values())
        room = max(_MEMORY_BYTES, 2 * weights * len(self.layers))
        return max(room // (column * (length + 2 * _SPARE)), 1)

    def prefill(
        self,
        inputs: Sequence[Encoded],
        beam: int,
        steps: int,
        read: Callable[[int], None] = lambda files: None,
    ) -> Decoding:
        """Encode the sources, one at a time."""
        memories = []
        for source in inputs:
            memories.append(self._encode(source))
            read(1)
        return _Decoding(self, memories, np.zeros((len(inputs), beam, 0), bool))

    def likelihood(self, source: Encoded, target: list[int]) -> float:
        """Return the log-probability of the tokens after the source."""
        tokens = np.array([[self.vocabulary.start, *target[:-1]]])
        earlier = np.tri(len(target), dtype=bool)[None]
        scores = self.extend([self._encode(source)], tokens, earlier)
        return float(scores[0, np.arange(len(target)), target].sum())

    def extend(
        self, memories: list[_Memory], tokens: Indices, reads: NDArray[np.bool_]
    ) -> Scores:
        """Add k tokens to each of b files; return what follows, [b, k, vocabulary].

        ``reads`` [b, k, summary tokens] marks each token's own line, itself included.
        """
        count, k = tokens.shape
        positions = reads.sum(2) - 1 + [[memory.source] for memory in memories]
        shared = self.shared | constants(self.config, positions.ravel())
        biases = []
        for memory, own in zip(memories, reads, strict=True):
            memory.add(k)
            pairs = np.zeros((k, memory.layers[0].shape[3]), bool)
            pairs[:, : memory.source] = True
            pairs[:, memory.source : memory.filled] = own
            biases.append(to_bias(pairs))
        x = self._embed(tokens.ravel())
        for depth, layer in enumerate(self.layers):
            given = shared | layer
            heads = engine.run(f"{self.prefix}project", given | {"x": x})
            mixed = np.empty_like(heads["query"])
            for at, (memory, bias) in enumerate(zip(memories, biases, strict=True)):
                rows = np.s_[:, :, at * k : (at + 1) * k]
                new = np.s_[:, :, memory.filled - k : memory.filled]
                key, value = memory.layers[depth]
                key[new], value[new] = heads["key"][rows], heads["value"][rows]
                mixed[rows] = _attend(heads["query"][rows], key, value, bias)
            x = self._finish(given, x, mixed)
        scores = engine.run(f"{self.prefix}predict", shared | {"x": x})["scores"]
        return scores.reshape(count, k, -1)

    def _encode(self, source: Encoded) -> _Memory:
        n = len(source.tokens)
        shared = self.shared | constants(self.config, np.arange(n))
        # A dense mask is made anew for each layer, since the whole of it is quadratic.
        is_sparse = self.settings.attention == "sparse"
        kept = list(tiles(source, self.settings)) if is_sparse else None
        x, stored = self._embed(np.array(source.tokens)), []
        for layer in self.layers:
            given = shared | layer
            given |= engine.run(f"{self.prefix}project", given | {"x": x})
            stored.append(_widened(np.stack([given["key"], given["value"]]), _SPARE))
            if layer is not self.layers[-1]:  # Only its keys and values are read.
                parts = kept or tiles(source, self.settings)
                x = self._finish(given, x, source_attention(given, parts))
        return _Memory(stored, n, n)

    def _embed(self, tokens: Indices) -> Scores:
        return self.shared["embedding"][tokens].astype(np.float32)[None]

    def _finish(self, given: Arrays, x: Scores, mixed: Scores) -> Scores:
        passes, graph = -(-x.shape[1] // _ROWS), f"{self.prefix}finish"
        if passes == 1:
            return engine.run(graph, given | {"x": x, "mixed": mixed})["y"]
        parts = np.array_split(x, passes, 1), np.array_split(mixed, passes, 2)
        done = [self._finish(given, *part) for part in zip(*parts, strict=True)]
        return np.concatenate(done, 1)


@dataclass
class _Decoding:
    """Candidates share one memory and are told apart by the mask, so none is moved."""

    model: Model
    memories: list[_Memory]
    reads: NDArray[np.bool_]  # [b, k, summary tokens]

    def step(self, tokens: Indices, parents: Indices) -> Scores:
        count, k = tokens.shape
        inherited = self.reads[np.arange(count)[:, None], parents]
        own = np.broadcast_to(np.eye(k, dtype=bool), (count, k, k))
        self.reads = np.concatenate([inherited, own], 2)
        return self.model.extend(self.memories, tokens, self.reads)

    def keep(self, files: list[int]) -> None:
        self.memories = [self.memories[at] for at in files]
        self.reads = self.reads[files]


def _attend(query: Scores, key: Scores, value: Scores, bias: Scores) -> Scores:
    given = {"query": query, "key": key, "value": value, "bias": bias}
    return engine.run("attend", given)["mixed"]


def _widened(stored: Scores, columns: int) -> Scores:
    blank = np.zeros((*stored.shape[:3], columns, stored.shape[4]), np.float32)
    return np.concatenate([stored, blank], 3)
