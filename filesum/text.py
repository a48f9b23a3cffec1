"""Put paths, counts and a repository's own text into words that are safe to show."""

from pathlib import Path


def printable(text: str) -> str:
    """Escape line breaks, control sequences and direction marks."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else ascii(c)[1:-1] for c in text)


def shown(path: Path) -> str:
    """Return a path as the user would type it from here."""
    here = Path.cwd().as_posix().rstrip("/") + "/"
    return path.as_posix().removeprefix(here)


def counted(count: int, noun: str) -> str:
    """Return "1 file" or "2 files"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
