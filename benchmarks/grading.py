"""Grade filesum's lines blind among the authors' own, as right, vague or wrong.

    python benchmarks/grading.py CORPUS EVAL_FOLDER > sheet.txt
    python benchmarks/grading.py CORPUS EVAL_FOLDER --grades grades.txt

The sheet has an outline of each file and two lines, in an order that is a hash. A line
of grades.txt is a file's number and a letter for each of the two, such as "7 rv".

right  True, and names the file's main job. It could be merged.
vague  Not false, but says too little, or covers only a part of the file.
wrong  False, garbled, or passes a minor part off as the whole.
"""

import argparse
import json
from collections import Counter
from pathlib import Path

from filesum.languages.python.outline import Outline
from filesum.training.corpus import shuffled
from filesum.training.datasets import load_data
from filesum.training.targets import reshape

FILES = 100
PIECES = 22
GRADES = {"r": "right", "v": "vague", "w": "wrong"}
LABELS = Path(__file__).with_name("line_labels.tsv")


def blind(row: dict) -> list[tuple[str, str]]:
    """Return (writer, line) for both. Reshaping hides some of the authors' form."""
    theirs = reshape(row["reference"]) or row["reference"]
    both = [("filesum", row["lines"]["model"]), ("authors", theirs)]
    return sorted(both, key=lambda each: shuffled(row["path"] + each[0]))


def main() -> None:
    """Print the sheet, or store its grades without the authors' text."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("evaluation", type=Path)
    parser.add_argument("--grades", type=Path)
    options = parser.parse_args()
    lines = (options.evaluation / "predictions.jsonl").read_text().splitlines()
    rows = [json.loads(line) for line in lines[:FILES]]
    if not options.grades:
        pairs = load_data(options.corpus, ("test",)).splits["test"]
        codes = {pair.path: pair.code for pair in pairs}
        for number, row in enumerate(rows, 1):
            outline = Outline(codes[row["path"]]).best(PIECES).text.strip()
            print(f"## {number} {row['path']}\n{outline}")
            print(*(f"=> {line}" for _, line in blind(row)), sep="\n")
        return
    given = dict(line.split() for line in options.grades.read_text().splitlines())
    table = [
        "# Model-labelled, from each file's outline. See grading.py.",
        "file\tline\tconfidence\tgrade\tgrade of the authors' line",
    ]
    counts: Counter[tuple[str, str]] = Counter()
    for number, row in enumerate(rows, 1):
        letters = zip(blind(row), given[str(number)], strict=True)
        grades = {writer: GRADES[letter] for (writer, _), letter in letters}
        counts.update(grades.items())
        ours = f"{row['lines']['model']}\t{row['confidence']:.3f}\t{grades['filesum']}"
        table.append(f"{row['path']}\t{ours}\t{grades['authors']}")
    LABELS.write_text("\n".join(table) + "\n")
    for (writer, grade), count in sorted(counts.items()):
        print(writer, grade, count)


if __name__ == "__main__":
    main()
