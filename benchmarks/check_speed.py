"""Time ``check`` and ``docs`` beside ruff and interrogate.

    python benchmarks/check_speed.py CLONE [--growth]

The clone's history counts, so give a full one. --growth also times copies of its
files, committed to new repositories of 1,000 and 10,000 files.
"""

import argparse
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from filesum.checks.run import check
from filesum.project.cache import Cache
from filesum.project.discovery import discover
from filesum.project.observer import Observer

from measuring import FILESUM, machine, run


def compare(clone: Path, files: list[Path], scratch: Path, count: int) -> None:
    """Print each command's time, and its ratio to its peer."""
    one = max(files, key=lambda path: path.stat().st_size)
    commands = {
        "ruff D100": [FILESUM.with_name("ruff"), "check", "--isolated", "--no-cache",
                      "--select=D100,D104", *files],
        "interrogate": [FILESUM.with_name("interrogate"), "-q", *files],
        "import click": [sys.executable, "-c", "import click"],
        "check, cold": [FILESUM, "check"],
        "check, warm": [FILESUM, "check"],
        "check, one file, warm": [FILESUM, "check", one],
        "summarize, nothing to do, warm": [FILESUM, "summarize", "--min-lines=99999"],
        "docs --no-model, cold": [FILESUM, "docs", "--no-model"],
        "docs --no-model, warm": [FILESUM, "docs", "--no-model"],
    }  # fmt: skip
    run(FILESUM, "check", folder=clone, cache=scratch)
    rounds: dict[str, list[float]] = {name: [] for name in commands}
    for _ in range(count):  # In turns, since a machine's speed drifts.
        for name, command in commands.items():
            cache = scratch if "warm" in name else None
            rounds[name].append(run(*command, folder=clone, cache=cache).seconds)
    times = {name: median(each) for name, each in rounds.items()}
    for name, seconds in times.items():
        peer = "import click" if "one file" in name else "interrogate"
        ratio = f"{seconds / times[peer]:.3f} of {peer}" if "," in name else ""
        print(f"| {name} | {seconds:.3f} s | {ratio} |", flush=True)


def growth(files: list[Path], count: int, scratch: Path) -> None:
    """Print the cost of a repository of ``count`` files."""
    top, cache = scratch / f"files-{count}", scratch / f"cache-{count}"
    for number, path in enumerate(islice(cycle(files), count)):
        copy = top / f"package{number // 50}" / f"module{number}.py"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(path.read_bytes())
    git = ["git", "-C", str(top), "-c", "user.name=x", "-c", "user.email=x@example.com"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Files"]):
        subprocess.run([*git, *command], check=True)
    costs = [
        run(FILESUM, *command, folder=top, cache=cache)
        for command in (["check"], ["check"], ["docs", "--no-model"])
    ]
    cells = " | ".join(f"{c.seconds:.2f} s, {c.megabytes:.0f} MB" for c in costs)
    print(f"| {count:,} | {cells} |", flush=True)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--growth", action="store_true")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    files = list(check(discover([arguments.clone]), Cache(), Observer()).judged)
    lines = sum(path.read_bytes().count(b"\n") for path in files)
    print(f"{machine()}. {len(files)} files, {lines:,} lines.")
    with tempfile.TemporaryDirectory() as scratch:
        compare(arguments.clone, files, Path(scratch), arguments.rounds)
        if arguments.growth:
            print("| files | check, cold | check, warm | docs, warm |")
            for count in (1000, 10_000):
                growth(files, count, Path(scratch))


if __name__ == "__main__":
    main()
