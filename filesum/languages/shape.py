"""Code as it is compared for clones, in terms that hold for any language."""

from typing import Literal, NamedTuple

# A token that starts with none of these is syntax.
NAME = "@"  # A variable, function, member or label of an argument.
LITERAL = "#"
ASIDE = "~"  # It tells an exact copy from another, and no more: a type, an import.

# In a comment at a definition's head, or the file's, this leaves it out.
MARK = "filesum: allow-clone"

Level = Literal["function", "type", "file"]


class Shape(NamedTuple):
    """A function, a type or a file, without its comments and its layout.

    ``tokens``, ``bound`` and ``steps`` leave out what is in ``parts``.
    """

    name: str  # With those that hold it, joined by dots. A file has none.
    level: Level
    line: int
    end_line: int
    size: int  # Its lines of code, with those of its parts.
    tokens: list[str]
    bound: set[str]  # The names that it is free to choose, as tokens.
    steps: int  # The statements that are no boilerplate.
    parts: list["Shape"]
    allowed: bool = False  # It has the `MARK`.
