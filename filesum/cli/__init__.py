"""The ``filesum`` command: its lazily imported subcommands and one error handler."""

import atexit
import gc
import importlib
import io
import os
import sys
from typing import Any

import click

from filesum import __version__
from filesum.cli.terminal import say
from filesum.errors import FilesumError

COMMANDS = ("summarize", "check", "accept", "docs", "train", "dataset", "eval")
_MODEL_EXTRA = (
    "huggingface_hub",
    "matplotlib",
    "nltk",
    "numpy",
    "safetensors",
    "tokenizers",
    "torch",
    "transformers",
)


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        module = importlib.import_module(f"filesum.cli.{cmd_name}")
        command: click.Command = module.command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Collecting during imports, and at exit, is a tenth of a short run.
        gc.set_threshold(50_000)
        atexit.register(gc.freeze)
        # By default torch's threads spin 30 times as long for each other, which
        # makes a run several times slower when other programs want the cores.
        os.environ.setdefault("GOMP_SPINCOUNT", "10000")
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="backslashreplace")
        try:
            return super().invoke(ctx)
        except KeyboardInterrupt:
            say("filesum: interrupted. What was finished is kept.", err=True)
            ctx.exit(130)
        except BrokenPipeError:
            raise  # Click ends quietly.
        except (FilesumError, OSError) as error:
            message = str(error)
        except MemoryError:
            message = "out of memory. Lower --budget, or use --device cpu."
        except ModuleNotFoundError as error:
            if (error.name or "").partition(".")[0] not in _MODEL_EXTRA:
                raise
            message = (
                f"this needs the model, and {error.name} is not installed. Install "
                'filesum[model]: run `pip install ".[model]"` in a checkout of '
                'filesum, or `pip install "filesum[model] @ git+URL"`.'
            )
            if ctx.invoked_subcommand == "docs":
                message += " Or pass --no-model."
        say(f"filesum: error: {message}", err=True)
        ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="filesum")
def main() -> None:
    """Write module docstrings with a small local model, and keep them true."""
