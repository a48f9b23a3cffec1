"""Time whole runs of ``search`` beside ``check``, by the processor time they take.

python benchmarks/search_speed.py CLONE [--cache FOLDER]

--cache keeps the embeddings for the next time.
"""

import argparse
import resource
import tempfile
from pathlib import Path
from statistics import median

from measuring import FILESUM, machine, run

SEARCH = "search", "where do we retry failed uploads"


def spent(clone: Path, cache: Path | None, *arguments: str) -> float:
    """Return the user and system seconds of one run, with its workers'."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(FILESUM, *arguments, folder=clone, cache=cache)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(
    clone: Path, cache: Path | None, rounds: int, commands: dict[str, tuple[str, ...]]
) -> None:
    """Print each command's median, and its ratio to ``check``'s."""
    peer, times = [], {name: [] for name in commands}
    for _ in range(rounds):  # In turns, since a machine's speed drifts.
        peer.append(spent(clone, cache, "check"))
        for name, command in commands.items():
            times[name].append(spent(clone, cache, *command))
    for name, each in times.items():
        ours, theirs = median(each), median(peer)
        print(f"| {name} | {ours:.2f} s | {theirs:.2f} s | {ours / theirs:.2f} |")


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--cache", type=Path)
    arguments = parser.parse_args()
    clone = arguments.clone
    print(f"{machine()}.\n| search | its time | check's | ratio |")
    compare(clone, None, 3, {"first, by words": SEARCH})
    with tempfile.TemporaryDirectory() as scratch:
        cache = (arguments.cache or Path(scratch)).resolve()
        spent(clone, cache, "check")
        print(
            f"| --semantic, once | {spent(clone, cache, *SEARCH, '--semantic'):.0f} s |"
        )
        later = {"later, by words": (*SEARCH, "--no-model"), "later, with it": SEARCH}
        compare(clone, cache, 7, later)
        size = sum(path.stat().st_size for path in cache.rglob("*"))
        print(f"The cache takes {size / 1e6:.0f} MB.")


if __name__ == "__main__":
    main()
