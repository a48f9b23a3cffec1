"""Embed each definition of a file once, and compare them all with a query."""

from collections.abc import Sequence
from pathlib import PurePath

import numpy as np

from filesum.model.embedder import Embedder, Vectors
from filesum.project.cache import Cache, digest
from filesum.project.observer import Observer, tracked
from filesum.retrieval.index import FIELDS, Entry, Part, parts_of
from filesum.retrieval.ranking import Likeness
from filesum.sentences import words

_FORMAT = 1  # Raise it when `passages` or `_row` changes: nothing else ends a vector.
_TOKENS, _QUERY_TOKENS = 64, 256
_PROSE_WORDS, _CODE_CHARACTERS = 60, 3000
_SYNTAX = frozenset(
    """and any as async await bool class cls def elif else except false for from if
    import in int is isinstance none not optional or pass raise return self str true
    try typing with""".split()  # noqa: SIM905
)


def likeness(
    query: str,
    entries: Sequence[Entry],
    order: Sequence[int],
    allowance: float,
    embedder: Embedder,
    cache: Cache,
    observer: Observer,
) -> dict[int, Likeness]:
    """Return the cosines of each embedded entry, by its number.

    Those that the cache lacks are embedded in ``order``, as far as an ``allowance``
    of definitions goes.
    """
    store = cache.store("embeddings", version=f"{embedder.name} {_FORMAT}")
    keys = [digest(e.content, *PurePath(e.file.relative).parts[-2:]) for e in entries]
    known = store.get_many(keys)
    new = []
    for number in order:
        size = len(entries[number].sizes) // len(FIELDS)
        if keys[number] not in known and size <= allowance:
            allowance -= size
            new.append(number)
    [asked] = embedder.embed([query], _QUERY_TOKENS)
    for number in tracked(new, "Embedding", len(new), observer):
        entry = entries[number]
        if texts := passages(PurePath(entry.file.relative), parts_of(entry)):
            data = _packed([*texts], embedder.embed([*texts.values()], _TOKENS))
            known[keys[number]] = data
            store.put(keys[number], data)
            if number % 32 == 0:
                cache.flush()  # A run that is killed keeps most of its work.
    return {n: _cosines(known[k], asked) for n, k in enumerate(keys) if k in known}


def passages(path: PurePath, parts: Sequence[Part]) -> dict[int, str]:
    """Say each definition in words, by its line: its name, docstring, then code.

    Line 0 stands for the whole file. The embedder has read prose, so names are split,
    and syntax and repeats go.
    """
    members: dict[str, list[str]] = {}
    for each, _ in parts:
        if each.kind != "value":
            members.setdefault(each.parent, []).append(each.name)
    found = {}
    for each, code in parts:
        if not each.name:
            title, code = f"{path.parent.name} {path.stem}", ""
        elif each.kind != "value":
            title = f"{path.stem} {each.parent} {each.name}"
            code = code.replace("\n".join(filter(None, each.docstring.split("\n"))), "")
        else:
            continue
        inner = members.get(f"{each.parent}.{each.name}".lstrip("."), [])
        head = words(title)
        used = dict.fromkeys(words(" ".join([code, *inner])[:_CODE_CHARACTERS]))
        rest = [w for w in used if w[1:] and not w.isdigit() and w not in _SYNTAX]
        prose = " ".join(each.docstring.split()[:_PROSE_WORDS])[:_CODE_CHARACTERS]
        tail = " ".join(word for word in rest if word not in head)
        found[each.line if each.name else 0] = f"{' '.join(head)}: {prose} {tail}"
    return found


def _row(width: int) -> np.dtype[np.void]:
    return np.dtype([("line", "<u4"), ("scale", "<f4"), ("vector", "i1", (width,))])


def _packed(lines: list[int], vectors: Vectors) -> bytes:
    rows = np.empty(len(lines), _row(vectors.shape[1]))
    rows["line"], rows["scale"] = lines, np.abs(vectors).max(axis=1) / 127
    rows["vector"] = np.rint(vectors / rows["scale"][:, None])
    return rows.tobytes()


def _cosines(data: bytes, asked: Vectors) -> Likeness:
    rows = np.frombuffer(data, _row(len(asked)))
    cosines = rows["vector"] @ asked * rows["scale"]
    return dict(zip(rows["line"].tolist(), cosines.tolist(), strict=True))
