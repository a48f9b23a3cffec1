"""Grade checkpoints' lines blind, on never-documented long files of unseen projects.

    python training/grading.py lines WORK dev NAME CHECKPOINT   # once for each system
    python training/grading.py sheet WORK dev NAME... > sheet.txt
    python training/grading.py store WORK dev NAME... < grades.txt
    python training/grading.py table WORK dev NAME...

In place of dev, name any sample of samples.py. A line's grade depends on the lines
beside it, so grade all the systems of a new comparison afresh, with `--round NAME`.

The sheet shows the start of each file and its definitions to the end, not the model's
outline, and then each line not yet graded, unnamed and in an order that is a hash. A
line of grades.txt is a file's number and a letter for each line, such as "7 rv". For
the sample `train` it goes on with right lines that are close to those, each after "|".

right    Says what the file as a whole is for. A maintainer would merge it unchanged.
vague    True, but adds nothing to the path, or would fit many files; or clumsy.
partial  True of one part only.
wrong    Says something false, or is not sound English.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from filesum.cli.process import keep_freed_memory
from filesum.languages import name_of
from filesum.model.choice import Line, Suggestion, suggest
from filesum.model.settings import read_manifest
from filesum.training.corpus import shuffled
from filesum.training.pairs import Pair

import samples

GRADES = {"r": "right", "v": "vague", "p": "partial", "w": "wrong"}
STORE = Path(__file__).with_name("grades")
_DEFINITION = re.compile(
    r"\s{0,8}(?:(?:async )?def |class |module |public |protected |(?:it|test)[ (])"
    r"|[^\s#)\]}/*]| {2,4}(?:async |static )?(?!if|for|while)\w+\(.*\{$"
)


def write_lines(
    work: Path, split: str, name: str, folder: Path, files: int | None
) -> None:
    """Run a checkpoint on the first files as summarize does. Keep all candidates."""
    from filesum.model import engines
    from filesum.training import evaluate

    keep_freed_memory()
    model = engines.load(folder, read_manifest(folder).model)
    sample = samples.sample(work, split)[:files]
    found = evaluate.predict(model, sample, "neighbours", 0)
    rows = [[each.project, each.path, each.candidates] for each in found]
    stored = {"checkpoint": str(folder.resolve()), "rows": rows}
    (work / f"lines-{split}-{name}.json").write_text(json.dumps(stored))


def candidates(work: Path, split: str, name: str) -> tuple[Path, dict]:
    """Return a system's checkpoint, and its candidates by (project, path)."""
    stored = json.loads((work / f"lines-{split}-{name}.json").read_text())
    lines = {(a, b): [Line(**each) for each in c] for a, b, c in stored["rows"]}
    return Path(stored["checkpoint"]), lines


def suggestions(work: Path, split: str, name: str) -> dict[tuple, Suggestion]:
    """Return what a system offers for each file, under its present calibration."""
    folder, lines = candidates(work, split, name)
    settings = read_manifest(folder).model
    return {file: suggest(found, settings) for file, found in lines.items()}


def read_grades(name: str) -> dict[tuple[str, ...], str]:
    """Return the grade of each (project, path, line), in a sample or a round."""
    path = STORE / f"{name}.tsv"
    rows = path.read_text().splitlines()[1:] if path.exists() else []
    return {tuple(row[:3]): row[3] for row in (row.split("\t") for row in rows)}


def ungraded(options: argparse.Namespace) -> list[tuple[Pair, list[str]]]:
    """Return each file with the lines that still need a grade."""
    work, split, known = options.work, options.split, read_grades(options.round)
    systems = [suggestions(work, split, name) for name in options.names]
    found = []
    for file in samples.sample(work, split):
        key = file.project, file.path
        offered = [each[key].lines if key in each else () for each in systems]
        lines = {line for each in offered for line in each[:1]}
        lines |= {*offered[-1][: options.top]}
        new = [line for line in lines if (*key, line) not in known]
        found.append((file, sorted(new, key=lambda line: shuffled(file.path + line))))
    return found


def store(options: argparse.Namespace, rows: Iterable[str]) -> None:
    """Add the rows of grades.txt to the grades that are kept."""
    grades = read_grades(options.round)
    given = dict(row.split(maxsplit=1) for row in rows)
    for number, (file, lines) in enumerate(ungraded(options), 1):
        letters, *mended = map(str.strip, given.get(str(number), "").split("|"))
        for line, letter in zip(lines, letters, strict=True):
            grades[file.project, file.path, line] = GRADES[letter]
        for line in mended:
            grades.setdefault((file.project, file.path, line), "target")
    kept = ["\t".join([*key, grade]) + "\n" for key, grade in sorted(grades.items())]
    STORE.mkdir(exist_ok=True)
    title = "# Model-labelled, blind. See grading.py.\n"
    (STORE / f"{options.round}.tsv").write_text("".join([title, *kept]))


def view(code: str) -> str:
    """Return the file's start, and then the heads of its statements to the end."""
    lines = [line.rstrip()[:100] for line in code.splitlines() if line.strip()]
    later = [line for line in lines[70:] if _DEFINITION.match(line)]
    return "\n".join([*lines[:70], "[...]", *later[:: len(later) // 90 + 1]])


def print_table(work: Path, split: str, name: str, round_: str) -> None:
    """Print the grades of the lines written, at several thresholds."""
    grades, offered = read_grades(round_), suggestions(work, split, name)
    default = read_manifest(candidates(work, split, name)[0]).model.min_confidence
    languages = sorted({name_of(path) for _, path in offered})
    steps = [0.4, 0.5, 0.6, 0.7, 0.8] if len(languages) == 1 else []
    for language, least in product(languages, sorted({0, default, *steps})):
        counts = Counter(
            grades[*file, each.lines[0]]
            if each.lines and each.confidence >= least
            else "left alone"
            for file, each in offered.items()
            if name_of(file[1]) == language
        )
        cells = [f"{g} {counts[g]}" for g in (*GRADES.values(), "left alone")]
        title = f"{name}, {language}, at {least}{'*' * (least == default)}:"
        print(title, *cells, sep="  ")


def main() -> None:
    """Do one of the four steps."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["lines", "sheet", "store", "table"])
    parser.add_argument("work", type=Path)
    parser.add_argument("split", choices=samples.NAMES)
    parser.add_argument("names", nargs="+")
    parser.add_argument("--top", type=int, default=1, help="Lines of the last system.")
    parser.add_argument("--files", type=int, help="Write lines for only so many.")
    parser.add_argument("--round", help="Keep the grades apart, in grades/ROUND.tsv.")
    options = parser.parse_args()
    options.round = options.round or options.split
    work, split, names = options.work, options.split, options.names
    if options.step == "lines":
        write_lines(work, split, names[0], Path(names[1]), options.files)
    elif options.step == "table":
        for name in names:
            print_table(work, split, name, options.round)
    elif options.step == "sheet":
        for number, (file, lines) in enumerate(ungraded(options), 1):
            if lines:
                print(f"######## {number} {file.path}\n{view(file.code)}")
                print(*(f"=> {line}" for line in lines), sep="\n")
    else:
        store(options, sys.stdin)


if __name__ == "__main__":
    main()
