"""A named part of a file, in terms that hold for any language."""

from typing import Literal, NamedTuple


class Definition(NamedTuple):
    """A type, a function or method, or a top-level value. Lines count from 1."""

    name: str
    parent: str  # The types that hold it, joined by dots.
    kind: Literal["type", "function", "value"]
    line: int  # Where its name stands.
    first_line: int  # With its decorators, and a comment that documents it.
    last_line: int
    docstring: str = ""
