"""Measure what trained weights lean on: dev loss with each pattern switched off.

    python benchmarks/patterns.py CORPUS [--budget 1024] [--files 40]

Nothing is retrained, so this is not the paper's ablation. Only files that fill
the budget count, and the intervals are of each file's change in loss.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

from filesum.cli.process import keep_freed_memory
from filesum.model import engines
from filesum.model.inputs import Source, encode
from filesum.model.runtime import target
from filesum.model.settings import SHIPPED, read_manifest
from filesum.training.corpus import shuffled
from filesum.training.datasets import load_data
from filesum.training.metrics import interval
from filesum.training.targets import reshape

FULL = 0.94  # The share of the budget that a file must fill.


def main() -> None:
    """Print the loss of a summary token under each change."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--budget", type=int, default=1024)
    parser.add_argument("--files", type=int, default=40)
    options = parser.parse_args()
    keep_freed_memory()
    own = read_manifest(options.model).model
    settings = replace(own, budget=options.budget)
    model = engines.load(options.model, settings, "cpu")
    pairs = load_data(options.corpus, ("dev",)).splits["dev"]
    pairs = sorted(pairs, key=lambda pair: shuffled(pair.path))
    every = ((Source(pair.code, pair.path), reshape(pair.summary)) for pair in pairs)
    long = (
        (source, target(line, model))
        for source, line in every
        if line
        and len(encode(source, model.vocabulary, settings).tokens)
        >= FULL * options.budget
    )
    examples = list(islice(long, options.files))
    changes = {
        "all three patterns": settings,
        f"only {own.budget} tokens read": own,
        "no global pattern": replace(settings, global_tokens=1),  # The attention sink.
        "no identifier pattern": replace(settings, identifier_tokens=0),
        "random tokens": replace(settings, random_tokens=True),
        "dense": replace(settings, attention="dense"),
    }
    print(f"{len(examples)} dev files that fill {options.budget} tokens")
    first: list[float] = []
    for name, changed in changes.items():
        network = replace(model, settings=changed)
        found = [
            -network.likelihood(encode(source, model.vocabulary, changed), line)
            / len(line)
            for source, line in examples
        ]
        first = first or found
        gaps = [a - b for a, b in zip(found, first, strict=True)]
        print(
            "| {} | {:.3f} | {:+.3f} [{:+.3f}, {:+.3f}] |".format(
                name, interval(found)[0], *interval(gaps)
            ),
            flush=True,
        )


if __name__ == "__main__":
    main()
