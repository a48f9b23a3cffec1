"""Options that several commands share. Left out, each defers to the settings."""

from pathlib import Path

import click

from filesum.cli.terminal import note
from filesum.project.config import DEVICES
from filesum.text import counted

paths = click.argument(
    "paths", nargs=-1, type=click.Path(exists=True, readable=False, path_type=Path)
)
min_lines = click.option(
    "--min-lines",
    type=click.IntRange(min=0),
    metavar="N",
    help="A file of this many lines is long.  [default: 100]",
)
semantic = click.option(
    "--semantic",
    is_flag=True,
    help="Also ask the model for docstrings that fit a neighbour, not their own file.",
)
model = click.option(
    "--model",
    type=click.Path(exists=True, file_okay=False, resolve_path=True),
    metavar="DIR",
    help="Use the checkpoint in this folder, not the shipped weights.",
)
device = click.option(
    "--device",
    type=click.Choice(DEVICES),
    help="Where the model runs.  [default: auto, which is CUDA when available]",
)
min_confidence = click.option(
    "--min-confidence",
    type=click.FloatRange(0, 1),
    metavar="X",
    help="Leave a file alone when the model is less sure than this; 0 turns that "
    "off.  [default: the checkpoint's]",
)
budget = click.option(
    "--budget",
    type=click.IntRange(32, 16384),
    metavar="N",
    help="How many tokens the model reads of each file.  [default: the checkpoint's]",
)
data = click.option(
    "--data",
    "data_name",
    default="file-cs",
    show_default=True,
    metavar="X",
    help="file-cs, a folder of .pkl or .jsonl splits, or a git repository.",
)


def report_bad_rows(rows: list[str], most: int = 20) -> None:
    """Name the rows of ``--data`` that were left out."""
    for row in rows[:most]:
        note(row)
    if rows:
        named = f"; the first {most} are named above" if len(rows) > most else ""
        note(f"left out {counted(len(rows), 'bad row')}{named}")
