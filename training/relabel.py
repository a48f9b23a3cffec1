"""Make the data of the last training stage, from the corpus and lines.tsv.

    python training/relabel.py CORPUS OUTPUT

Authors' sentences are often vague, or tell what the file does not show, and a small
model learns to say little from them. lines.tsv has a line for each of a sample of
training files. A large language model wrote them from the input that filesum reads,
without seeing the authors' sentence.

Each file is used twice. Alone, its target is that line. With its neighbours, the target
is the authors' own wherever that agrees with the line or with a neighbour, which
teaches a project's voice.
"""

import argparse
import json
import shutil
from pathlib import Path

from filesum.training.metrics import METRICS
from filesum.training.targets import reshape

LINES = Path(__file__).with_name("lines.tsv")
AGREE = 40  # ROUGE-L.


def main() -> None:
    """Write the new train split beside a copy of dev."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    lines = dict(row.split("\t") for row in LINES.read_text("utf-8").splitlines()[1:])
    rows = []
    for text in (options.corpus / "train.jsonl").read_bytes().splitlines():
        row = json.loads(text)
        if line := lines.get(row["path"]):
            rows.append(row | {"summary": line, "neighbours": []})
            theirs = reshape(row["summary"])
            others = [line, *(summary for _, summary in row["neighbours"])]
            agree = theirs and any(
                METRICS["ROUGE-L"](other, theirs) >= AGREE for other in others
            )
            if row["neighbours"]:
                rows.append(row if agree else row | {"summary": line})
    options.output.mkdir(parents=True, exist_ok=True)
    train = "".join(json.dumps(row) + "\n" for row in rows)
    (options.output / "train.jsonl").write_text(train, "utf-8")
    shutil.copy(options.corpus / "dev.jsonl", options.output)
    print(f"{len(rows)} pairs")


if __name__ == "__main__":
    main()
