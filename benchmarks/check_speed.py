"""Time ``check`` and ``docs`` beside ruff, interrogate and another filesum.

    python benchmarks/check_speed.py CLONE [--against FILESUM] [--growth 20000]

Times are CPU seconds, user and system, of a command and all that it starts. The
clone's history counts, so give a full one. --growth times a new repository of that
many files, which are copies of the clone's files of up to 100 lines.
"""

import argparse
import os
import resource
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from filesum.project.discovery import discover

from measuring import FILESUM, machine, run

_COPIED_LINES = 100


@dataclass(frozen=True)
class Trial:
    """A command, and the cache that it finds. With none, it starts cold."""

    command: list[object]
    cache: Path | None = None


def cpu_seconds(trial: Trial, folder: Path) -> float:
    """Run a command once."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(*trial.command, folder=folder, cache=trial.cache)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def medians(trials: dict[str, Trial], folder: Path, rounds: int) -> dict[str, float]:
    """Time the commands in turns, since a machine's speed drifts."""
    for trial in trials.values():
        if trial.cache:
            cpu_seconds(trial, folder)
    times = [[cpu_seconds(t, folder) for t in trials.values()] for _ in range(rounds)]
    return dict(zip(trials, map(median, zip(*times, strict=True)), strict=True))


def compare(
    clone: Path, files: list[Path], programs: dict[str, Path], scratch: Path, count: int
) -> None:
    """Print each command's time, and its ratio to its peer."""
    one = max(files, key=lambda path: path.stat().st_size)
    ruff = [FILESUM.with_name("ruff"), "check", "--isolated", "--no-cache"]
    trials = {
        "ruff D100": Trial([*ruff, "--select=D100,D104", *files]),
        "interrogate": Trial([FILESUM.with_name("interrogate"), "-q", *files]),
        "import click": Trial([sys.executable, "-c", "import click"], scratch),
    }
    for label, program in programs.items():
        cache = scratch / f"cache{label}"
        idle = "summarize", "--min-lines=99999"
        trials |= {
            f"check, cold{label}": Trial([program, "check"]),
            f"check, warm{label}": Trial([program, "check"], cache),
            f"check, one file, warm{label}": Trial([program, "check", one], cache),
            f"summarize, nothing to do, warm{label}": Trial([program, *idle], cache),
            f"docs, warm{label}": Trial([program, "docs", "--no-model"], cache),
        }
    times = medians(trials, clone, count)
    for name, seconds in times.items():
        if "one file" in name:
            ratio = f"{seconds / times['import click']:.2f} times import click"
        else:
            ratio = (
                f"{times['interrogate'] / seconds:.1f} times as quick as interrogate"
            )
        print(f"| {name} | {seconds:.3f} s | {ratio * (',' in name)} |", flush=True)


def copies(files: list[Path], count: int, top: Path) -> Path:
    """Commit ``count`` files, no two alike, to a new repository."""
    texts = [path.read_bytes() for path in files]
    short = [text for text in texts if text.count(b"\n") <= _COPIED_LINES]
    for number, text in enumerate(islice(cycle(short), count)):
        copy = top / f"package{number // 50}" / f"module{number}.py"
        copy.parent.mkdir(parents=True, exist_ok=True)
        copy.write_bytes(text + b"# %d\n" % number)
    git = ["git", "-C", str(top), "-c", "user.name=x", "-c", "user.email=x@example.com"]
    for command in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Files"]):
        subprocess.run([*git, "-c", "gc.auto=0", *command], check=True)
    return top


def growth(top: Path, programs: dict[str, Path], count: int) -> None:
    """Print the cost of a first check of a repository, and of later ones."""
    trials = {
        label: Trial([program, "check"], top.with_name(f"{top.name}-cache{label}"))
        for label, program in programs.items()
    }
    cold = {label: cpu_seconds(trial, top) for label, trial in trials.items()}
    for label, warm in medians(trials, top, count).items():
        cells = f"{cold[label]:.1f} s cold | {warm:.2f} s warm"
        print(f"| check, {top.name}{label} | {cells} |", flush=True)


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clone", type=Path)
    parser.add_argument("--against", type=Path, help="another release's executable")
    parser.add_argument("--growth", type=int, nargs="+", default=[], metavar="FILES")
    parser.add_argument("--rounds", type=int, default=5)
    arguments = parser.parse_args()
    programs = {"": FILESUM}
    if arguments.against:
        programs[" (other)"] = arguments.against.absolute()
    files = [file.path for file in discover([arguments.clone]) if not file.skipped]
    lines = sum(path.read_bytes().count(b"\n") for path in files)
    print(f"{machine()}. {len(files)} files, {lines:,} lines.")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        # Every command gets its bytecode, as one installed from a wheel has.
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        os.environ["PYTHONPYCACHEPREFIX"] = str(scratch / "bytecode")
        compare(arguments.clone, files, programs, scratch, arguments.rounds)
        for count in arguments.growth:
            top = copies(files, count, scratch / f"{count} files")
            growth(top, programs, arguments.rounds)


if __name__ == "__main__":
    main()
