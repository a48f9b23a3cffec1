"""The ``filesum model`` commands."""

import click

from filesum.cli.terminal import Terminal, say
from filesum.model.settings import shipped


@click.group("model")
def command() -> None:
    """Download models ahead of time, or list them."""


@command.command()
@click.argument("models", nargs=-1, metavar="[NAME | DIR]...")
@click.option("--all", "everything", is_flag=True, help="Take every shipped model.")
def download(models: tuple[str, ...], everything: bool) -> None:
    """Fetch and prepare models, so that later runs need no network.

    With no name, take the model that the settings of this folder choose. A damaged
    download is fetched again.
    """
    from filesum.model import inventory

    names = [*models, *(shipped() if everything else ())] or [inventory.chosen()]
    for name in names:
        with Terminal() as terminal:
            found = inventory.fetch(name, terminal)
        part = found.prepared or found.backbone or found.adapter
        say(f"{name} is ready, in {part.path}.")


@command.command("list")
def list_() -> None:
    """Show each model's parts, with their sizes and places."""
    from filesum.model import inventory

    entries = inventory.entries()
    for name, entry in entries.items():
        state = "ready" if entry.is_ready else f"run `filesum model download {name}`"
        say(f"{name}, on {entry.settings.backbone}: {state}")
        for label in ("adapter", "backbone", "prepared"):
            if part := getattr(entry, label):
                say(f"  {label:8} {part.size / 1e6:7,.0f} MB  {part.path}")
    if others := inventory.unclaimed(entries.values()):
        say("for other checkpoints, and safe to delete")
        for part in others:
            say(f"  prepared {part.size / 1e6:7,.0f} MB  {part.path}")
