"""Print what ``filesum summarize --suggest`` found, as text or as JSON."""

from collections.abc import Callable, Sequence
from pathlib import Path

from filesum.cli.terminal import emit, say
from filesum.findings.json import dumped
from filesum.project.observer import Result
from filesum.summaries.choosing import distinct
from filesum.summaries.proposals import Proposal

FORMAT = 1


def show_text(each: Proposal | Result, name: str) -> None:
    """Print one file's best few lines, or why it has none."""
    if isinstance(each, Result):
        colour = "red" if each.status == "refused" else "yellow"
        say(f"{each.status} {name}: {each.text}", err=True, colour=colour)
        return
    say(name, colour="cyan")
    if each.current:
        say(f"  now   {each.current}")
    for offer in distinct(each.offers):
        is_unsure = offer.confidence < each.min_confidence
        line = f"  {offer.confidence:.2f}  {offer.text}" + "  (unsure)" * is_unsure
        say(line, colour="yellow" if is_unsure else "green")


def show_json(found: Sequence[Proposal | Result], name: Callable[[Path], str]) -> None:
    """Print one object, with every line of every file."""
    files = [
        {
            "path": name(each.path),
            "current": each.current or None,
            "min_confidence": each.min_confidence,
            "lines": [vars(offer) for offer in each.offers],
        }
        for each in found
        if isinstance(each, Proposal)
    ]
    others = {
        key: [
            {"path": name(each.path), "message": each.text}
            for each in found
            if isinstance(each, Result) and each.status == status
        ]
        for key, status in {"skipped": "skipped", "errors": "refused"}.items()
    }
    emit("\n".join(dumped({"format": FORMAT, "files": files, **others})) + "\n")
