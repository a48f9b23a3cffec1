"""Measure `check --semantic` on docstrings swapped between files.

    python benchmarks/swaps.py CORPUS dev|test [--far] [--files 200] [--model DIR]

The split's files are written out twice: with their own summaries, and with each
folder's summaries moved round, or with --far each project's. The long files that got
another text are judged. On dev this sets `mismatched.THRESHOLD` and `FAR_THRESHOLD`.
"""

import argparse
import math
import tempfile
from pathlib import Path, PurePosixPath

from filesum.checks import mismatched
from filesum.checks.subject import Subject
from filesum.project.cache import Cache
from filesum.project.config import Configs
from filesum.project.discovery import discover
from filesum.project.loading import load
from filesum.project.observer import Observer
from filesum.training.corpus import shuffled
from filesum.training.datasets import load_data
from filesum.training.evaluate import sample
from filesum.training.pairs import Pair

FALSE_ALARMS = (0.005, 0.01, 0.02)


def swapped(pairs: list[Pair], far: bool) -> dict[Pair, str]:
    """Give each file the summary of the next in its group, in the order of a hash."""
    folders: dict[PurePosixPath, list[Pair]] = {}
    for pair in sorted(pairs, key=lambda pair: shuffled(pair.path)):
        group = PurePosixPath(pair.project) if far else PurePosixPath(pair.path).parent
        folders.setdefault(group, []).append(pair)
    return {
        pair: members[(at + 1) % len(members)].summary
        for members in folders.values()
        for at, pair in enumerate(members)
    }


def gaps(
    summaries: dict[Pair, str], judged: list[Pair], model: str, far: bool
) -> list[float]:
    """Return the judged files' gaps, largest first. Without a rival there is none."""
    with tempfile.TemporaryDirectory() as scratch:
        top, cache = Path(scratch), Cache()
        (top / "pyproject.toml").touch()
        for pair, summary in summaries.items():
            (top / pair.path).parent.mkdir(parents=True, exist_ok=True)
            (top / pair.path).write_text(f"{summary!r}\n{pair.code}")
        paths = [top / pair.path for pair in judged]
        files = discover(paths, Configs(model=model), print)
        modules = load(files, cache, Observer())
        subjects = [Subject(file, modules[file.path]) for file in files]
        found = [
            s.gap
            for s in mismatched.suspects(subjects, cache, Observer())
            if s.is_far == far
        ]
    return sorted(found, reverse=True) + [-math.inf] * (len(judged) - len(found))


def main() -> None:
    """Print the swaps found and the false alarms. On dev, try other thresholds too."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("split", choices=["dev", "test"])
    parser.add_argument("--far", action="store_true")
    parser.add_argument("--files", type=int, default=200)
    parser.add_argument("--model", type=lambda path: str(Path(path).resolve()))
    options = parser.parse_args()
    pairs = load_data(options.corpus, (options.split,)).splits[options.split]
    moved = swapped(pairs, options.far)
    judged = sample([p for p in pairs if moved[p] != p.summary], 100, options.files)
    own = gaps(
        {pair: pair.summary for pair in pairs}, judged, options.model, options.far
    )
    wrong = gaps(moved, judged, options.model, options.far)
    thresholds = [mismatched.FAR_THRESHOLD if options.far else mismatched.THRESHOLD]
    if options.split == "dev":
        thresholds += [own[int(share * len(own))] for share in FALSE_ALARMS]
    for threshold in thresholds:
        found, false = (sum(gap > threshold for gap in each) for each in (wrong, own))
        print(
            f"over {threshold:.1f} nats, of {len(judged)} files: "
            f"{found} swaps found, {false} false alarms"
        )


if __name__ == "__main__":
    main()
