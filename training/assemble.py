"""Make one stage's training pairs, from the archives and the model-labelled lines.

    python training/assemble.py WORK_FOLDER STAGE

Authors' sentences are often vague, or tell what the file does not show, and most files
that users have lack one. So a large language model wrote the lines, from the path and
outline alone, without the authors' sentence.

1. subjects/ has two lines a file, which name its whole subject and list nothing: a
   small model that learns to list picks the wrong things. It has every language.
2. A sixth of those files are kept back from stage 1. Those in grades/train.tsv come
   with the graded lines that its weights wrote for them, and with two more targets that
   the grader wrote beside the file: a bad line mended, and the safest right line.

The stage `medium` stands alone. It takes targets/ and lines.tsv, with one line a file.
`long`, for the trials on long inputs, takes the long files of WORK_FOLDER/pairs-1.

Half of the files come with the neighbours that a user's would have: the authors'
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

from filesum.model.phrasing import restates
from filesum.summaries.neighbours import Folder
from filesum.training.corpus import shuffled, write_splits
from filesum.training.datasets import load_data
from filesum.training.metrics import METRICS
from filesum.training.pairs import Pair
from filesum.training.targets import reshape

import grading
import language_sources
import samples
import sources

HERE = Path(__file__).parent
AGREE = 40  # ROUGE-L.
LIBRARY_FILES = 1500
VOICE_FILES = 400
LONG_LINES = 150


def read_lines(path: Path) -> dict[str, list[str]]:
    """Return the lines of each file, by path."""
    rows = (row.split("\t") for row in path.read_text("utf-8").splitlines()[1:])
    return {path: lines for path, *lines in rows}


def from_sources(work: Path, targets: str) -> Iterator[Pair]:
    """Yield the files that have lines in the folder ``targets``."""
    origins = [sources] if targets == "targets" else [sources, language_sources]
    for files in (o.files(a) for o in origins for a in o.archives(work / "sources")):
        lines = read_lines(HERE / targets / f"{files[0].project}.tsv")
        folders: dict[str, Folder] = defaultdict(Folder)
        for file in files:
            folder, name = posixpath.split(file.path)
            if summary := file.summary or lines.get(file.path, [""])[0]:
                folders[folder].add(name, summary, file.code)
        for file in files:
            if file.path in lines:
                line, *more = lines[file.path]
                folder, name = posixpath.split(file.path)
                alone = shuffled(file.path + line)[0] % 2
                nearby = () if alone else folders[folder].neighbours(name)
                others = tuple((each, "target") for each in more)
                yield replace(file, summary=line, neighbours=nearby, others=others)


def from_libraries(work: Path) -> Iterator[Pair]:
    """Yield the files of lines.tsv, shuffled."""
    lines = read_lines(HERE / "lines.tsv")
    pairs = load_data(str(work / "corpus"), ("train",)).splits["train"]
    for pair in sorted(pairs, key=lambda pair: shuffled(pair.path)):
        if pair.path in lines:
            (line,), theirs = lines[pair.path], reshape(pair.summary)
            others = [line, *(summary for _, summary in pair.neighbours)]
            agrees = theirs and any(
                METRICS["ROUGE-L"](other, theirs) >= AGREE for other in others
            )
            if pair.neighbours and agrees:
                yield pair
            else:
                yield replace(pair, summary=line, neighbours=())


def stage_pairs(work: Path, stage: str) -> list[Pair]:
    """Return what the stage trains on."""
    if stage == "2":
        return graded_pairs(work)
    if stage == "long":
        pairs = load_data(str(work / "pairs-1"), ("train",)).splits["train"]
        return [pair for pair in pairs if pair.code.count("\n") >= LONG_LINES]
    libraries = [*from_libraries(work)]
    if stage == "medium":
        return [*from_sources(work, "targets"), *libraries[:LIBRARY_FILES]]
    voices = [pair for pair in libraries if pair.neighbours][-VOICE_FILES:]
    pairs = [*from_sources(work, "subjects"), *voices]
    pairs.sort(key=lambda pair: shuffled(pair.project + pair.path))
    kept_back, rest = pairs[: len(pairs) // 6], pairs[len(pairs) // 6 :]
    write_splits({"train": kept_back}, work / "samples")
    return rest


def graded_pairs(work: Path) -> list[Pair]:
    """Return the files that stage 1 kept back, and whose lines have been graded."""
    graded = defaultdict(list)
    for (project, path, line), grade in grading.read_grades("train").items():
        if grade != "target" or not restates(line, path):
            graded[project, path].append((line, grade))
    return [
        replace(pair, others=tuple(graded[pair.project, pair.path]))
        for pair in samples.sample(work, "train")
        if (pair.project, pair.path) in graded
    ]


if __name__ == "__main__":
    work, stage = Path(sys.argv[1]), sys.argv[2]
    train = stage_pairs(work, stage)
    write_splits({"train": train}, work / f"pairs-{stage}")
    print(f"{len(train)} pairs")
