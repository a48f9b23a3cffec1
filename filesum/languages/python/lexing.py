"""Step through source text by its strings, comments and brackets, in linear time.

The `tokenize` module knows only the f-strings of the Python that runs it. These
follow PEP 701, where a field may hold any expression, quotes and comments too.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

# The closing quote is optional, so that no failed match is tried again further on.
STRING = "|".join(
    rf"{q * 3}[^{q}\\]*(?:(?:\\[\s\S]|{q}(?!{q}{q}))[^{q}\\]*)*(?:{q * 3})?"
    rf"|{q}[^{q}\\\n]*(?:\\[\s\S][^{q}\\\n]*)*{q}?"
    for q in "'\""
)
_PREFIX = r"(?<!\w)(?:[fFtT][rR]?|[rR][fFtT])"
FORMATTED = rf"(?P<formatted>{_PREFIX}(?='|\"))"
GAP = r"(?:\s|\\\n|#.*+)*"  # Between two tokens in brackets.

_TEXTS = re.compile(rf"(?P<comment>#.*)|{FORMATTED}|{STRING}")
_MARKS = re.compile(
    rf"#.*|\\\n|{FORMATTED}|{STRING}|[=!<>]=|(?P<mark>[][(){{}},:=!*\n])"
)
_TOKENS = re.compile(rf"#.*|(?P<formatted>{_PREFIX})?(?:{STRING})|\w+|\S")
_OPENING = re.compile(r"(\w+)('''|\"\"\"|.)")
_SPECIAL = re.compile(r"\\N\{[\w -]*\}|\\[^{}]|[{}'\"\n]")
_AFTER_FIELD = re.compile(rf"(?:={GAP})?(?:![rsa]{GAP})?[:}}]")
_TOKENS_A_FIELD = 8


class Formatted(NamedTuple):
    """An f-string or a t-string."""

    end: int
    fields: list[str]  # The source of each expression.
    escapes: list[str]  # The text between them, unless the string is raw.


def comments(text: str) -> Iterator[re.Match[str]]:
    """Yield every comment that is not inside an f-string."""
    at = 0
    with suppress(SyntaxError):
        while found := _TEXTS.search(text, at):
            if found["comment"]:
                yield found
            at = skip(found)


def opens_line(comment: re.Match[str]) -> bool:
    """Say whether a comment is in the first column."""
    return comment.start() == 0 or comment.string[comment.start() - 1] == "\n"


def has_more_tokens(text: str, limit: int) -> bool:
    """Say whether the text has about that many, erring upwards for f-strings."""
    if len(text) + _TOKENS_A_FIELD * text.count("{") <= limit:
        return False
    for token in _TOKENS.finditer(text):
        if token["formatted"]:
            limit -= len(token[0]) + _TOKENS_A_FIELD * token[0].count("{")
        if (limit := limit - 1) < 0:
            return True
    return False


def skip(found: re.Match[str]) -> int:
    """Return the end of a match, or of the string that its `FORMATTED` begins."""
    if found["formatted"]:
        return formatted(found.string, found.start()).end
    return found.end()


def marks(text: str, at: int) -> Iterator[tuple[int, str]]:
    """Yield punctuation and line ends, less those in strings and further brackets."""
    depth = 0
    while found := _MARKS.search(text, at):
        at = skip(found)
        if not (mark := found["mark"]):
            continue
        if mark in "([{":
            depth += 1
        elif not depth:
            yield found.start(), mark
        elif mark in ")]}":
            depth -= 1
    raise SyntaxError("unexpected end of file")


def formatted(text: str, start: int) -> Formatted:
    """Read the f-string or t-string whose prefix is at ``start``."""
    opening = _OPENING.match(text, start)
    assert opening
    is_raw, quote = "r" in opening[1].lower(), opening[2]
    fields: list[str] = []
    escapes: list[str] = []
    at = literal = opening.end()
    specs = 0  # The format specifications that are open.
    while found := _SPECIAL.search(text, at):
        at, special = found.end(), found[0]
        if special.startswith("\\N") and is_raw:
            at = found.start() + 2
        elif special in "{}" and not specs and text.startswith(special, at):
            at += 1
        elif special == "{":
            escapes.append(text[literal : found.start()])
            end = next(where for where, mark in marks(text, at) if mark in "=!:}")
            fields.append(text[at:end])
            if not (after := _AFTER_FIELD.match(text, end)):
                break
            specs += after[0].endswith(":")
            at = literal = after.end()
        elif special == "}":
            if (specs := specs - 1) < 0:
                break
        elif special == "\n" and len(quote) == 1 and not specs:
            break
        elif text.startswith(quote, found.start()):
            if specs:
                break
            escapes.append(text[literal : found.start()])
            end = found.start() + len(quote)
            return Formatted(end, fields, [] if is_raw else escapes)
    raise SyntaxError("malformed f-string")
