"""The ``filesum rule`` command."""

import click

from filesum import rules
from filesum.api.rules import topic
from filesum.cli.terminal import emit
from filesum.findings.json import FORMAT, dumped


def _complete(ctx: click.Context, param: click.Parameter, typed: str) -> list[str]:
    known = [*rules.CODES.values(), *rules.CODES]
    return [each for each in known if each.lower().startswith(typed.lower())]


@click.command("rule")
@click.argument("selectors", metavar="[RULE]...", nargs=-1, shell_complete=_complete)
@click.option("--all", "everything", is_flag=True, help="Explain every rule.")
@click.option(
    "--output-format",
    type=click.Choice(["text", "json"]),
    default="text",
    help="text is Markdown.",
)
def command(selectors: tuple[str, ...], everything: bool, output_format: str) -> None:
    """Explain a rule, given by code or name. With none, list the rules."""
    if unknown := [each for each in selectors if not rules.named([each])]:
        raise click.UsageError(
            f"there is no rule {unknown[0]!r}. `filesum rule` lists them."
        )
    asked = rules.named(["all"] if everything else selectors)
    topics = {
        code: topic(rule)
        for rule, code in rules.CODES.items()
        if rule in asked or not asked
    }
    if output_format == "json":
        rows = [
            {"code": code, "name": t.name, "summary": t.summary, "explanation": t.text}
            for code, t in topics.items()
        ]
        lines = dumped({"format": FORMAT, "rules": rows})
    elif asked:
        pages = [f"# {t.name} ({code})\n\n{t.text}" for code, t in topics.items()]
        lines = ["\n\n".join(pages)]
    else:
        width = max(map(len, rules.CODES))
        lines = [f"{code}  {t.name:{width}}  {t.summary}" for code, t in topics.items()]
    emit("\n".join(lines) + "\n")
