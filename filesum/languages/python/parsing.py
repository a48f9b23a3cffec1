"""Turn a file's bytes into text and a tree, as CPython would, or say why not."""

import ast
import io
import re
import sys
import threading
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import decode_source

from filesum.errors import RefusedError

# Neither `ast.parse` nor `catch_warnings` may be used by two threads at once.
_PARSING = threading.Lock()
_TOP_COMMENTS = re.compile(r"(?:[ \t\f]*(?:#.*)?\n)*")
_GENERATED = re.compile(
    r"@generated\b|^\W*do not (?:edit|modify)(?: this file| by hand| manually)?\W*$"
    r"|^\W*(?:(?:code|file|auto|automatically|machine)[- ]?)*generated"
    r"(?: automatically| code| file)?(?:[.:!,]|\s*$| - | (?:by|from|with|using|on)\b)"
    r"|\bthis (?:file|code|module) (?:is|was|has been) (?:\w+[- ]|auto)?generated\b"
    r"|generated\b.*\bdo not (?:\w+ )?(?:edit|modify)|\bdo not edit\b.*generated"
    r"|changes (?:made )?(?:in|to) this file will be (?:lost|overwritten)",
    re.IGNORECASE | re.MULTILINE,
)


def decode(data: bytes) -> str:
    """Return the text, with every line ending as a newline."""
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise RefusedError(
            f"cannot be decoded ({error}); save it as UTF-8, or give it a coding line"
        ) from error


def parse(text: str) -> ast.Module:
    """Return CPython's tree. Nothing is imported or run."""
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            return ast.parse(text)
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        cause = f"{getattr(error, 'msg', error)}{f' at line {line}' if line else ''}"
        raise RefusedError(
            f"syntax error: {cause} (parsed by Python {sys.version.split()[0]}; "
            "if the file is for a newer Python, run filesum with that one)"
        ) from error
    except (RecursionError, MemoryError) as error:
        raise RefusedError(
            f"nested too deeply for Python {sys.version.split()[0]} to parse"
        ) from error


def comments(text: str) -> Iterator[str]:
    """Yield every comment."""
    return (token.string for token in _tokens(text) if token.type == tokenize.COMMENT)


def leading_docstring(code: str) -> tuple[str, int]:
    """Return the module docstring and its last line, reading no further than that.

    This serves old and foreign files, whose remainder may be Python 2.
    """
    if literal := _leading_literal(code):
        with suppress(RefusedError):
            tree = parse(" ".join(token.string for token in literal))
            return ast.get_docstring(tree) or "", literal[-1].end[0]
    return "", 0


def without_docstring(code: str) -> str:
    """Remove the module docstring, and the blank lines after it."""
    if not (literal := _leading_literal(code)):
        return code
    (first, start), (last, end) = literal[0].start, literal[-1].end
    lines = code.split("\n")
    before = "\n".join([*lines[: first - 1], lines[first - 1][:start]])
    return before + "\n".join(lines[last - 1 :])[end:].lstrip("\r\n")


def _leading_literal(code: str) -> list[tokenize.TokenInfo]:
    """Return the tokens of the first statement, if it is only text in brackets."""
    literal = []
    for token in _tokens(code):
        if token.type == tokenize.STRING or token.string in ("(", ")"):
            literal.append(token)
        elif token.type == tokenize.NEWLINE or token.string == ";":
            return literal
        elif token.type not in (tokenize.COMMENT, tokenize.NL):
            break
    return []


def _tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(text).readline)


def is_generated(text: str, docstring: str) -> bool:
    """Say whether the top of the file says that a program wrote it."""
    top = match[0] if (match := _TOP_COMMENTS.match(text)) else ""
    return bool(_GENERATED.search(f"{top[:4000]}\n{docstring[:300]}"))
