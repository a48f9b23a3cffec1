"""Fit a checkpoint's confidence to its dev predictions, and set its threshold.

    python training/calibrate.py CHECKPOINT EVAL_FOLDER [EVAL_FOLDER ...]

Confidence becomes an estimate of a line's ROUGE-L against the authors' own. Give one
evaluation for each setting: the threshold is the lowest that any of them asks for.
"""

import argparse
import json
from dataclasses import replace
from pathlib import Path

import torch
from torch.nn import functional

from filesum.model.choice import Line, certainty, rank
from filesum.model.settings import SETTINGS_FILE, read_manifest
from filesum.project import atomic
from filesum.training.metrics import METRICS

# Well under the 10% that may be left alone, since other projects differ from dev.
LEFT_ALONE = 0.04


def points(evaluation: Path) -> torch.Tensor:
    """Return a row of certainty and ROUGE-L for each file that got a line."""
    found = []
    for text in (evaluation / "predictions.jsonl").read_text().splitlines():
        row = json.loads(text)
        if lines := rank([Line(**each) for each in row["candidates"]]):
            score = METRICS["ROUGE-L"](lines[0].text, row["reference"])
            found.append((certainty(lines[0]), score / 100))
    return torch.tensor(found)


def main() -> None:
    """Rewrite the checkpoint's settings, and print how well the fit holds."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("evaluations", type=Path, nargs="+")
    arguments = parser.parse_args()
    manifest = read_manifest(arguments.checkpoint)
    for folder in arguments.evaluations:
        about = json.loads((folder / "scores.json").read_bytes())
        if (about["split"], about["weights_sha256"]) != (
            "dev",
            manifest.weights_sha256,
        ):
            parser.error(f"{folder} must be of this checkpoint, on the dev split")
    by_setting = [points(folder) for folder in arguments.evaluations]
    least = min(each[:, 0].quantile(LEFT_ALONE) for each in by_setting)
    pooled = torch.cat(by_setting)
    given, scores = pooled[pooled[:, 0].argsort()].T
    fit = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.Adam([fit], lr=0.05)
    for _ in range(2000):
        optimizer.zero_grad()
        logits = fit[0] * given + fit[1]
        functional.binary_cross_entropy_with_logits(logits, scores).backward()
        optimizer.step()
    confidence = logits.detach().sigmoid()
    settings = replace(
        manifest.model,
        confidence_slope=round(fit[0].item(), 3),
        confidence_offset=round(fit[1].item(), 3),
        min_confidence=round((fit[0] * least + fit[1]).sigmoid().item(), 3),
    )
    text = replace(manifest, model=settings).to_json()
    atomic.write(arguments.checkpoint / SETTINGS_FILE, text.encode())
    print(f"min_confidence: {settings.min_confidence}")
    for said, got in zip(confidence.chunk(5), scores.chunk(5), strict=True):
        print(f"confidence {said.mean():.2f}: ROUGE-L {100 * got.mean():.1f}")


if __name__ == "__main__":
    main()
