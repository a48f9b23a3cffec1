"""What a finding is, the baseline, and a writer for each output format."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filesum.findings.review import Review

# The formats of code hosts, which know nothing of rules. Each is a module here.
HOST_FORMATS = ("github", "gitlab", "sarif")


def for_host(name: str, review: "Review") -> list[str]:
    """Return the lines of one of `HOST_FORMATS`, safe to print as they are."""
    lines: list[str] = import_module(f"filesum.findings.{name}").lines(review)
    return lines
