"""The ``filesum cache`` commands."""

import click

from filesum.cli.terminal import say
from filesum.project import space


@click.group("cache")
def command() -> None:
    """Show or empty the cache. Losing it costs time and nothing else."""


@command.command()
def clean() -> None:
    """Delete all that is cached. Downloaded models are kept."""
    say(f"Removed {_shown(space.clean())} from {space.cache_folder()}.")


@command.command()
def info() -> None:
    """Say where the cache is, how large it is, and how large it may grow."""
    size, limit = _shown(space.size()), _shown(space.limit())
    say(f"{space.cache_folder()} holds {size}, of at most {limit}.")


def _shown(size: int) -> str:
    return f"{size / 1e6:,.1f} MB"
