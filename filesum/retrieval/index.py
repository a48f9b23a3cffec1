"""Index each file on its own, and keep the entry in the cache under its content.

No entry knows of another file, so an edit costs one entry, and what a score needs
of the whole collection is counted at each query, over the files being searched.
"""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.languages.definition import Definition
from filesum.project.cache import Cache, digest
from filesum.project.discovery import File
from filesum.project.loading import read
from filesum.project.observer import Observer
from filesum.retrieval.terms import terms
from filesum.sentences import first_sentence
from filesum.text import shown

NAME, PROSE, BODY = FIELDS = range(3)
_LEFT_OUT = b"-"  # The whole entry of a generated file.


class Part(NamedTuple):
    """A definition, and those of its lines that no inner definition has."""

    definition: Definition
    text: str


class Place(NamedTuple):
    """Where a part lies. The file's own part has no name."""

    name: str
    kind: str
    line: int
    end_line: int


@dataclass(frozen=True)
class Entry:
    """One file's index. It is searched as bytes, so a query decodes little of it.

    ``data`` has three lines of JSON (the summary, the sizes, the places), then a line
    for each term and each defined name. A slot is ``3 * part + field``.
    """

    file: File
    content: str
    data: bytes

    @cached_property
    def summary(self) -> str:
        """The first sentence of the file's docstring."""
        return str(json.loads(self._line(0)))

    @cached_property
    def sizes(self) -> list[int]:
        """How many terms each slot has."""
        return [*json.loads(self._line(1))]

    @cached_property
    def places(self) -> list[Place]:
        """Where each part lies."""
        return [Place(*each) for each in json.loads(self._line(2))]

    def counts(self, term: str) -> list[tuple[int, int]]:
        """Return the slots that have the term, and how often each does."""
        numbers = self._numbers(term)
        return [*zip(numbers[::2], numbers[1::2], strict=True)]

    def defining(self, name: str) -> list[int]:
        """Return the parts that have this name."""
        return self._numbers(f"={name}")

    def _numbers(self, key: str) -> list[int]:
        head = f"\n{key}\t".encode(errors="replace")
        if (start := self.data.find(head)) < 0:
            return []
        line = self.data[start + len(head) : self.data.index(b"\n", start + 1)]
        return [*map(int, line.split())]

    def _line(self, number: int) -> bytes:
        return self.data.split(b"\n", number + 1)[number]


def entries(files: Sequence[File], cache: Cache, observer: Observer) -> list[Entry]:
    """Return the entry of each file that can be read and that a person wrote."""
    files = [file for file in files if not file.skipped]
    keys, refused = {}, {}
    for file in files:
        try:
            keys[file.path] = _key(file.path, read(file.path))
        except RefusedError as error:
            refused[file.path] = str(error)
    store = cache.store("search")
    known = store.get_many([*keys.values()])
    new = [path for path, key in keys.items() if key not in known]
    for path, made in zip(new, observer.spread(_index, new), strict=True):
        if isinstance(made, str):
            refused[path] = made
            del keys[path]
        else:
            keys[path] = made[0]  # The file may have been saved meanwhile.
            known[made[0]] = made[1]
            store.put(*made)
    for path, cause in sorted(refused.items()):
        observer.note(f"{shown(path)} was not searched: {cause}")
    found = ((file, keys[file.path]) for file in files if file.path in keys)
    return [Entry(f, key, known[key]) for f, key in found if known[key] != _LEFT_OUT]


def parts_of(entry: Entry) -> list[Part]:
    """Read an entry's file again. It has no parts if it is no longer the same."""
    path = entry.file.path
    try:
        if _key(path, data := read(path)) == entry.content:
            return _parts(path, language_of(path).decode(data))
    except RefusedError:
        pass
    return []


def _key(path: Path, data: bytes) -> str:
    return digest(language_of(path).SUFFIXES[0], data)


def _index(path: Path) -> tuple[str, bytes] | str:
    """Return a file's key and its entry's data, or else why it has none."""
    language = language_of(path)
    try:
        code = language.decode(data := read(path))
    except RefusedError as error:
        return str(error)
    parts = _parts(path, code)
    if language.is_generated(code, parts[0].definition.docstring):
        return _key(path, data), _LEFT_OUT
    return _key(path, data), _encode(parts)


def _parts(path: Path, code: str) -> list[Part]:
    """Share the lines out. The first part is the file's own: what nothing else has."""
    language, lines = language_of(path), code.removesuffix("\n").split("\n")
    docstring, _ = language.leading_docstring(code)
    whole = Definition("", "", "value", 1, 1, len(lines), docstring)
    parts, taken = [], set()
    for each in reversed([whole, *language.find_definitions(code)]):
        start, stop = span = each.first_line - 1, each.last_line
        own = [] if span in taken else lines[start:stop]  # One line may define many.
        lines[start : start + len(own)] = [""] * len(own)
        taken.add(span)
        parts.append(Part(each, "\n".join(filter(None, own))))
    return parts[::-1]


def _encode(parts: list[Part]) -> bytes:
    postings: defaultdict[str, list[str]] = defaultdict(list)
    sizes: list[int] = []
    places = []
    for number, (each, text) in enumerate(parts):
        name = f"{each.parent}.{each.name}".lstrip(".")
        places.append(Place(name, each.kind, each.line, each.last_line))
        postings[f"={each.name}"].append(str(number))
        for field in (each.name, each.docstring, f"{each.parent} {text}"):
            slot, found = len(sizes), terms(field)
            sizes.append(len(found))
            for term, count in Counter(found).items():
                postings[term].append(f"{slot} {count}")
    head = first_sentence(parts[0].definition.docstring), sizes, places
    lines = [json.dumps(each, separators=(",", ":")) for each in head]
    lines += [f"{term}\t{' '.join(numbers)}" for term, numbers in postings.items()]
    return "\n".join([*lines, ""]).encode(errors="replace")
