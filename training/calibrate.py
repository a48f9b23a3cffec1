"""Fit a checkpoint's confidence to dev's grades, and set its threshold.

    python training/calibrate.py WORK NAME

NAME is a system of grading.py, whose dev lines have been graded, best with --top 4.
Confidence becomes the chance that a line is graded right.
"""

import argparse
from dataclasses import replace
from pathlib import Path

import numpy as np

from filesum.model.choice import certainty, suggest
from filesum.model.settings import SETTINGS_FILE, read_manifest
from filesum.project import atomic

import grading

# Under the 10% that may be left alone, since other projects differ from dev.
LEFT_ALONE = 0.06
# On dev this tells right lines from others better than the mean does.
CERTAINTY = "total"


def logistic(x: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Return the slope and the offset, by Newton's method."""
    given, fit = np.stack([x, np.ones_like(x)], 1), np.zeros(2)
    for _ in range(20):
        chance = 1 / (1 + np.exp(-given @ fit))
        curvature = given.T * (chance * (1 - chance)) @ given
        fit += np.linalg.solve(curvature, given.T @ (y - chance))
    return fit


def main() -> None:
    """Rewrite the checkpoint's settings."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("name")
    options = parser.parse_args()
    folder, candidates = grading.candidates(options.work, "dev", options.name)
    grades, manifest = grading.read_grades("dev"), read_manifest(folder)
    points = [
        (certainty(line, CERTAINTY), grade == "right")
        for file, lines in candidates.items()
        for line in lines
        if (grade := grades.get((*file, line.text.strip())))
    ]
    slope, offset = logistic(*np.array(points).T).round(3).tolist()
    settings = replace(manifest.model, certainty=CERTAINTY)
    settings = replace(settings, confidence_slope=slope, confidence_offset=offset)
    found = [suggest(lines, settings).confidence for lines in candidates.values()]
    least = round(float(np.quantile(found, LEFT_ALONE)), 3)
    text = replace(manifest, model=replace(settings, min_confidence=least)).to_json()
    atomic.write(folder / SETTINGS_FILE, text.encode())
    print(f"{len(points)} lines: slope {slope}, offset {offset}, threshold {least}")


if __name__ == "__main__":
    main()
