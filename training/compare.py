"""Score trial runs against the model-labelled references of the dev sample.

    python training/compare.py WORK STAGE...

Each stage of `rebuild` gets a row: the paper's three metrics, and the loss of a token
of the reference. After the first row come changes from it, file by file, with their 95%
intervals. The lines are kept, so that grading.py can take a STAGE as a NAME.
"""

import argparse
import json
from pathlib import Path
from statistics import fmean

from filesum.model import engines
from filesum.model.inputs import encode
from filesum.model.runtime import target
from filesum.model.settings import read_manifest
from filesum.training.evaluate import as_source
from filesum.training.metrics import METRICS, interval

import grading
import samples
from assemble import HERE, read_lines

DIGITS = {"BLEU": 1, "ROUGE-L": 1, "METEOR": 1, "loss": 3}


def measure(work: Path, stage: str) -> list[dict[str, float]]:
    """Return the scores of each dev file."""
    folder, references = work / f"run-{stage}", read_lines(HERE / "references.tsv")
    grading.write_lines(work, "dev", stage, folder, None)
    offered = grading.suggestions(work, "dev", stage)
    model, rows = engines.load(folder, read_manifest(folder).model), []
    for file in samples.sample(work, "dev"):
        (reference,) = references[f"{file.project}/{file.path}"]
        lines = offered[file.project, file.path].lines
        row = {n: f(lines[0], reference) if lines else 0.0 for n, f in METRICS.items()}
        source = encode(as_source(file, "neighbours"), model.vocabulary, model.settings)
        tokens = target(reference, model)
        rows.append(row | {"loss": -model.likelihood(source, tokens) / len(tokens)})
    return rows


def scores(work: Path, stage: str) -> list[dict[str, float]]:
    """Return the scores, which are measured once for each set of weights."""
    digest = read_manifest(work / f"run-{stage}").weights_sha256
    path = work / f"scores-{stage}-{digest[:12]}.json"
    if not path.exists():
        path.write_text(json.dumps(measure(work, stage)))
    return json.loads(path.read_text())


def main() -> None:
    """Print the table."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("stages", nargs="+")
    options = parser.parse_args()
    first, *others = options.stages
    base = scores(options.work, first)
    means = (f"{fmean(r[n] for r in base):.{d}f}" for n, d in DIGITS.items())
    print("", *DIGITS, sep=" | ")
    print(first, *means, sep=" | ")
    for stage in others:
        both = [*zip(scores(options.work, stage), base, strict=True)]
        cells = [
            "{:+.{d}f} [{:+.{d}f}, {:+.{d}f}]".format(
                *interval([a[name] - b[name] for a, b in both]), d=digits
            )
            for name, digits in DIGITS.items()
        ]
        print(stage, *cells, sep=" | ", flush=True)


if __name__ == "__main__":
    main()
