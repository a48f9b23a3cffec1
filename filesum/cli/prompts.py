"""Read the user's answers, from a terminal on any platform or from a pipe."""

import os
import sys

import click

from filesum.cli.terminal import say


def ask(question: str, err: bool) -> str:
    """Return one line of input. Raise `EOFError` at its end."""
    click.echo(question, nl=False, err=err)
    line = sys.stdin.buffer.readline() if sys.stdin else b""
    if not line:
        raise EOFError
    return line.decode(sys.stdin.encoding, "surrogateescape").strip()


def edit(line: str, err: bool) -> str:
    """Let the user change a line in place; with no terminal, they type it whole."""
    screen = sys.stderr if err else sys.stdout
    if not (sys.stdin.isatty() and screen.isatty()) or os.getenv("TERM") == "dumb":
        say(f"was {line}", err=err)
        return ask("> ", err)
    # Not readline: Windows has none, and macOS's is libedit, which cannot prefill.
    from prompt_toolkit import PromptSession
    from prompt_toolkit.output import create_output

    session: PromptSession[str] = PromptSession(output=create_output(screen))
    return session.prompt("> ", default=line).strip()
