"""Run other clone detectors with their defaults, and read their reports alike.

Each function takes the folder of the programs and that of the code, and returns
groups of (path, line, end line).
"""

import json
import re
import subprocess
import tempfile
from functools import partial
from pathlib import Path

Group = list[tuple[str, int, int]]


def _output(folder: Path, *command: object) -> str:
    words = [*map(str, command)]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True).stdout


def jscpd(programs: Path, folder: Path, flags: tuple[str, ...] = ()) -> list[Group]:
    """Run jscpd, which reports pairs."""
    with tempfile.TemporaryDirectory() as scratch:
        report = "--format", "python", "--reporters", "json", "--output", scratch
        _output(folder, programs / "jscpd", ".", *report, *flags)
        found = json.loads(Path(scratch, "jscpd-report.json").read_bytes())
    pairs = ((each["firstFile"], each["secondFile"]) for each in found["duplicates"])
    return [[(m["name"], m["start"], m["end"]) for m in pair] for pair in pairs]


def pyscn(programs: Path, folder: Path) -> list[Group]:
    """Run pyscn's clone analysis alone."""
    flags = "--select", "clones", "--json", "--output", "-"
    found = json.loads(_output(folder, programs / "pyscn", "analyze", *flags, "."))
    groups = (
        [clone["location"] for clone in group["clones"]]
        for group in found["clone"]["clone_groups"] or ()
    )
    return [
        [
            (m["file_path"].removeprefix(f"{folder}/"), m["start_line"], m["end_line"])
            for m in group
        ]
        for group in groups
    ]


def symilar(programs: Path, folder: Path) -> list[Group]:
    """Run symilar, leaving out what pylint does by default."""
    files = sorted(path.relative_to(folder) for path in folder.rglob("*.py"))
    flags = (
        f"--ignore-{x}" for x in ("comments", "docstrings", "imports", "signatures")
    )
    said = _output(folder, programs / "symilar", *flags, *files)
    places = re.compile(r"^==(.+):\[(\d+):(\d+)\]$", re.MULTILINE)
    return [
        [(path, int(start) + 1, int(end)) for path, start, end in places.findall(part)]
        for part in re.split(r"\d+ similar lines in \d+ files", said)[1:]
    ]


PEERS = {
    "jscpd": jscpd,
    "jscpd --similarity": partial(jscpd, flags=("--similarity",)),
    "pyscn": pyscn,
    "symilar": symilar,
}
