"""Measure ``filesum clones`` on the model-labelled pairs in clone_pairs.tsv.

    python benchmarks/clones.py SOURCES [--split dev|test] [--semantic] [--peers BIN]

SOURCES has the archives that training/sources.txt pins, and BIN the peers' programs.

A row names a real function by path and line, and says how to make the other one:
``@path:line`` is a second real function, and ``def ...`` is the whole of it, with ¶
for a line break. Anything else is edits with " ;; " between them, whose lines count
from the ``def``:

    old>new ...   rename variables     3=text   replace a line, or lines as in 3-5=
    -3, -3-5      delete lines         3^text   insert before a line
    3/old/new     replace within one
"""

import argparse
import ast
import os
import re
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from clone_peers import PEERS

from filesum.api.clones import find_clones

PAIRS = Path(__file__).with_name("clone_pairs.tsv")
DEV = "alerta", "django-helpdesk", "opsdroid", "spotdl", "stable-baselines3"
KINDS = "renamed", "edited", "rewritten", "negative"
_EDIT = re.compile(r"(-?)(\d+)(?:-(\d+))?([=^/]?)(.*)")


@dataclass(frozen=True)
class Pair:
    """Two functions, and what the second is to the first."""

    place: str
    kind: str
    first: str
    second: str


def pairs(sources: Path, split: str) -> Iterator[Pair]:
    """Yield the pairs of one split's projects."""
    for row in PAIRS.read_text("utf-8").splitlines()[1:]:
        project, place, kind, other = row.split("\t")
        if project.startswith(DEV) != (split == "dev"):
            continue
        first = _function(archive := sources / f"{project}.tar.gz", place)
        if other.startswith("@"):
            second = _function(archive, other[1:])
        elif other.startswith(("def ", "async def ")):
            second = other.replace("¶", "\n")
        else:
            second = _edited(first, other.split(" ;; "))
        ast.parse(second)
        yield Pair(f"{project} {place}", kind, first, second)


@cache
def _texts(archive: Path) -> dict[str, bytes]:
    with tarfile.open(archive) as tar:
        return {
            member.name.partition("/")[2]: tar.extractfile(member).read()
            for member in tar
            if member.isfile() and member.name.endswith(".py")
        }


@cache
def _function(archive: Path, place: str) -> str:
    path, line = place.split(":")
    text = _texts(archive)[path].decode()
    tree = ast.parse(text)
    nodes = (n for top in tree.body for n in (top, *ast.iter_child_nodes(top)))
    node = next(n for n in nodes if getattr(n, "lineno", 0) == int(line))
    lines = text.split("\n")[node.lineno - 1 : node.end_lineno]
    return "\n".join(each.removeprefix(" " * node.col_offset) for each in lines)


def _edited(code: str, edits: list[str]) -> str:
    lines = code.split("\n")
    above, names = [""] * len(lines), {}
    for edit in edits:
        if not (match := _EDIT.fullmatch(edit)):
            names |= dict(each.split(">") for each in edit.split())
            continue
        _, first, last, how, text = match.groups()
        start, stop = int(first) - 1, int(last or first)
        indent = re.match(" *", code.split("\n")[start])[0]
        new = "".join(f"{indent}{line}\n" for line in text.split("¶"))
        if how == "^":
            above[start] += new
        elif how == "/":
            old, _, new = text.partition("/")
            assert old in lines[start], edit
            lines[start] = lines[start].replace(old, new, 1)
        else:
            lines[start:stop] = [new.rstrip()] + [""] * (stop - start - 1)
    code = "\n".join(map(str.__add__, above, lines))
    return _renamed(code, names) if names else code


def _renamed(code: str, names: dict[str, str]) -> str:
    """Rename in the text itself, since tools that compare lines need its layout."""
    spots = set()
    lines = code.encode().split(b"\n")
    for node in ast.walk(ast.parse(code)):
        old = getattr(node, "id", None) or getattr(node, "name", None)
        old = node.arg if isinstance(node, ast.arg) else old
        if old in names:
            word, row = re.compile(rb"\b%b\b" % old.encode()), node.lineno - 1
            if found := word.search(lines[row], node.col_offset):
                spots.add((row, *found.span(), names[old].encode()))
    for row, start, stop, new in sorted(spots, reverse=True):
        lines[row] = lines[row][:start] + new + lines[row][stop:]
    return b"\n".join(lines).decode()


def reported(found: list[Pair], peers: Path | None) -> Iterator[tuple[str, set[int]]]:
    """Yield each tool, and the pairs that it reports. A run takes one kind's pairs."""
    tools = {"filesum": None} | (PEERS if peers else {})
    hits: dict[str, set[int]] = {tool: set() for tool in tools}
    for kind in KINDS:
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch).resolve()
            for number, pair in enumerate(found):
                if pair.kind == kind:
                    (folder / f"a{number}.py").write_text(pair.first + "\n", "utf-8")
                    (folder / f"b{number}.py").write_text(pair.second + "\n", "utf-8")
            for tool, peer in tools.items():
                for group in peer(peers, folder) if peer else _ours(folder):
                    both = Counter(name[1:-3] for name in {path for path, *_ in group})
                    hits[tool] |= {int(n) for n, count in both.items() if count == 2}
    yield from hits.items()


def _ours(folder: Path) -> list[list[tuple[str]]]:
    return [[(m.path.name,) for m in g.members] for g in find_clones(folder).groups]


def semantic(found: list[Pair]) -> None:
    """Print the embedder's recall of rewritten pairs, and its precision, by cosine."""
    from filesum.model.embedder import MiniLM, download
    from filesum.retrieval.terms import terms

    def words(code: str) -> str:
        node = ast.parse(code).body[0]
        node.body = node.body[bool(ast.get_docstring(node)) :]
        return " ".join(terms(ast.unparse(node)))

    found = [pair for pair in found if pair.kind in ("rewritten", "negative")]
    texts = [words(code) for pair in found for code in (pair.first, pair.second)]
    vectors = MiniLM(download()).embed(texts, tokens=128)
    cosines = (vectors[::2] * vectors[1::2]).sum(axis=1)
    totals = Counter(pair.kind for pair in found)
    for least in (0.9, 0.85, 0.8, 0.75, 0.7):
        hits = Counter(
            p.kind for p, c in zip(found, cosines, strict=True) if c >= least
        )
        print(least, *(f"{kind} {hits[kind]}/{n}" for kind, n in totals.items()))


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--peers", type=Path)
    asked = parser.parse_args()
    found = [*pairs(asked.sources, asked.split)]
    totals = Counter(pair.kind for pair in found)
    print(
        "| reported by |", " | ".join(f"{kind} ({totals[kind]})" for kind in KINDS), "|"
    )
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FILESUM_CACHE_DIR"] = scratch
        for tool, numbers in reported(found, asked.peers):
            hits = Counter(found[number].kind for number in numbers)
            shares = (f"{hits[k]} ({hits[k] / totals[k]:.0%})" for k in KINDS)
            print(f"| {tool} |", " | ".join(shares), "|")
    if asked.semantic:
        semantic(found)


if __name__ == "__main__":
    main()
