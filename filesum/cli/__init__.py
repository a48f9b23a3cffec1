"""The ``filesum`` command: its lazily imported subcommands and one error handler."""

import importlib
from typing import Any

from filesum import __version__
from filesum.cli import process
from filesum.errors import FilesumError, explained

with process.no_collecting():
    import click

    from filesum.cli.terminal import say

COMMANDS = (
    "summarize", "check", "accept", "rule", "docs", "search", "clones", "serve",
    "model", "cache", "train", "dataset", "eval",
)  # fmt: skip


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"filesum.cli.{cmd_name}")
        command: click.Command = module.command
        return command

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with process.closed_pipe_exits():  # For --help and --version.
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        process.tune()
        try:
            with (
                process.closed_pipe_exits(),
                explained(),
                process.tidy_when_terminated(),
            ):
                return super().invoke(ctx)
        except KeyboardInterrupt:
            say("filesum: interrupted. What was finished is kept.", err=True)
            ctx.exit(130)
        except FilesumError as error:
            message = str(error)
            lacks_model = isinstance(error.__cause__, ModuleNotFoundError)
            if lacks_model and ctx.invoked_subcommand == "docs":
                message += " Or pass --no-model."
        say(f"filesum: error: {message}", err=True)
        ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="filesum")
def main() -> None:
    """Write module docstrings with a small local model, and keep them true."""
