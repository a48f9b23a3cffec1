"""Measure what trained weights lean on: dev loss with each pattern switched off.

    python benchmarks/patterns.py CORPUS [--budget 1024] [--files 40]

Nothing is retrained, so this is not the paper's ablation. Only files that fill
the budget count, and the intervals are of each file's change in loss.
"""

import argparse
from dataclasses import replace
from itertools import islice
from pathlib import Path

import torch

from filesum.model import checkpoint, devices, likelihood
from filesum.model.inputs import Source, encode
from filesum.model.settings import SHIPPED, read_manifest
from filesum.training import batches
from filesum.training.corpus import shuffled
from filesum.training.datasets import load_data
from filesum.training.metrics import interval
from filesum.training.recipe import TrainingSettings


@torch.inference_mode()
def main() -> None:
    """Print the loss of a summary token under each change."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--model", type=Path, default=SHIPPED)
    parser.add_argument("--budget", type=int, default=1088)
    parser.add_argument("--at-least", type=int, default=1024, help="input tokens")
    parser.add_argument("--files", type=int, default=40)
    options = parser.parse_args()
    device = devices.choose_device("auto")
    settings = replace(read_manifest(options.model).model, budget=options.budget)
    model = checkpoint.load(options.model, settings, device)
    pairs = load_data(options.corpus, ("dev",)).splits["dev"]
    pairs = sorted(
        batches.usable(pairs, TrainingSettings()), key=lambda p: shuffled(p.path)
    )
    encoded = (
        (
            encode(Source(p.code, p.path), model.vocabulary, settings),
            likelihood.target(p.summary, model),
        )
        for p in pairs
    )
    long = (each for each in encoded if len(each[0].tokens) >= options.at_least)
    examples = list(islice(long, options.files))
    changes: dict[str, dict[str, list[int]]] = {
        "as trained": {},
        "no global pattern": {"global_tokens": [0]},  # Token 0 is the attention sink.
        "no identifier pattern": {"identifier_tokens": []},
        "dense": {},
    }
    print(f"{len(examples)} dev files of {options.at_least} to {options.budget} tokens")
    found: dict[str, list[float]] = {}
    for name, change in changes.items():
        attention = "dense" if name == "dense" else "sparse"
        model.network.settings = replace(settings, attention=attention)
        group = [
            likelihood.Example(replace(s, **change), target) for s, target in examples
        ]
        found[name] = [
            likelihood.losses(model.network, model, [each]).item() / len(each.target)
            for each in group
        ]
        gaps = [a - b for a, b in zip(found[name], found["as trained"], strict=True)]
        print(
            "| {} | {:.3f} | {:+.3f} [{:+.3f}, {:+.3f}] |".format(
                name, interval(found[name])[0], *interval(gaps)
            ),
            flush=True,
        )


if __name__ == "__main__":
    main()
