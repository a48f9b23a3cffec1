"""Make the training pairs, from the archives and the model-labelled lines.

    python training/assemble.py WORK_FOLDER

Authors' sentences are often vague, or tell what the file does not show, and most files
that users have lack one. So a large language model wrote a line for each file in
targets/ and lines.tsv, from the path and outline alone, without the authors' sentence.

A file of targets/ comes with the neighbours that a user's would have: the authors'
docstrings, or else lines such as filesum wrote earlier in the run. A file of lines.tsv
teaches a project's voice: beside its neighbours, its target is the authors' own
wherever that agrees with the line or with a neighbour.
"""

import posixpath
import sys
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from filesum.summaries.neighbours import Folder
from filesum.training.corpus import shuffled, write_splits
from filesum.training.datasets import load_data
from filesum.training.metrics import METRICS
from filesum.training.pairs import Pair
from filesum.training.targets import reshape

import sources

HERE = Path(__file__).parent
AGREE = 40  # ROUGE-L.
LIBRARY_FILES = 1500


def read_lines(path: Path) -> dict[str, str]:
    """Return the line of each file, by path."""
    return dict(row.split("\t") for row in path.read_text("utf-8").splitlines()[1:])


def from_sources(work: Path) -> Iterator[Pair]:
    """Yield the files of targets/. Half of them have neighbours, if any exist."""
    for archive in sources.archives(work / "sources"):
        files = sources.files(archive)
        lines = read_lines(HERE / "targets" / f"{files[0].project}.tsv")
        folders: dict[str, Folder] = defaultdict(Folder)
        for file in files:
            folder, name = posixpath.split(file.path)
            if summary := file.summary or lines.get(file.path):
                folders[folder].add(name, summary, file.code)
        for file in files:
            if line := lines.get(file.path):
                folder, name = posixpath.split(file.path)
                alone = shuffled(file.path + line)[0] % 2
                nearby = () if alone else folders[folder].neighbours(name)
                yield replace(file, summary=line, neighbours=nearby)


def from_libraries(work: Path) -> Iterator[Pair]:
    """Yield a sample of the files of lines.tsv."""
    lines = read_lines(HERE / "lines.tsv")
    pairs = load_data(str(work / "corpus"), ("train",)).splits["train"]
    pairs = sorted(
        (p for p in pairs if p.path in lines), key=lambda p: shuffled(p.path)
    )
    for pair in pairs[:LIBRARY_FILES]:
        line, theirs = lines[pair.path], reshape(pair.summary)
        others = [line, *(summary for _, summary in pair.neighbours)]
        agrees = theirs and any(METRICS["ROUGE-L"](o, theirs) >= AGREE for o in others)
        if pair.neighbours and agrees:
            yield pair
        else:
            yield replace(pair, summary=line, neighbours=())


if __name__ == "__main__":
    work = Path(sys.argv[1])
    train = [*from_sources(work), *from_libraries(work)]
    write_splits({"train": train}, work / "pairs")
    print(f"{len(train)} pairs")
