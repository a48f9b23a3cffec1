"""Measure whether the model can tell a file's own docstring from a neighbour's.

    python benchmarks/swaps.py CORPUS [--files 200]

A docstring's fit is the log-probability that it gains from the file's name and code,
over that from the folder's name alone. The threshold is set on dev, for 2% of false
alarms, and then applied to test.
"""

import argparse
from dataclasses import replace
from pathlib import PurePosixPath

import torch

from filesum.model import checkpoint, devices
from filesum.model.inputs import Source, encode
from filesum.model.settings import SHIPPED, read_manifest
from filesum.training import batches
from filesum.training.corpus import shuffled
from filesum.training.datasets import load_data
from filesum.training.pairs import Pair
from filesum.training.targets import reshape

FALSE_ALARMS = 0.02


def fit(model: checkpoint.Model, pair: Pair, summary: str) -> float:
    """Return the nats that the summary gains from the file."""
    target = batches.target(replace(pair, summary=reshape(summary) or summary), model)
    losses = []
    folder = f"{PurePosixPath(pair.path).parent}/"
    for source in (Source("", folder), Source(pair.code, pair.path)):
        given = batches.Example(
            encode(source, model.vocabulary, model.settings), target
        )
        losses.append(batches.losses(model.network, model, [given]).item())
    return losses[0] - losses[1]


def swaps(pairs: list[Pair]) -> list[tuple[Pair, str]]:
    """Give each long file the summary of another file in its folder."""
    pairs = sorted(pairs, key=lambda pair: shuffled(pair.path))
    found = []
    for at, pair in enumerate(pairs):
        others = [
            other.summary
            for other in pairs[at:] + pairs[:at]
            if PurePosixPath(other.path).parent == PurePosixPath(pair.path).parent
            and other.summary != pair.summary
        ]
        if others and pair.code.count("\n") >= 100:
            found.append((pair, others[0]))
    return found


@torch.inference_mode()
def main() -> None:
    """Print the share of swaps found, and of false alarms, on each split."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--files", type=int, default=200)
    options = parser.parse_args()
    settings = read_manifest(SHIPPED).model
    model = checkpoint.load(SHIPPED, settings, devices.choose_device("auto"))
    data, threshold = load_data(options.corpus, ("dev", "test")), 0.0
    for split in ("dev", "test"):
        cases = swaps(data.splits[split])[: options.files]
        own = torch.tensor([fit(model, pair, pair.summary) for pair, _ in cases])
        swapped = torch.tensor([fit(model, pair, other) for pair, other in cases])
        if split == "dev":
            threshold = own.quantile(FALSE_ALARMS).item()
        found, false = ((each < threshold).float().mean() for each in (swapped, own))
        print(
            f"{split}, {len(cases)} files, under {threshold:.1f} nats: "
            f"{found:.1%} of swaps found, {false:.1%} false alarms",
            flush=True,
        )


if __name__ == "__main__":
    main()
