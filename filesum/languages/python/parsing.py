"""Turn a file's bytes into text and a tree, as CPython would, or say why not."""

import ast
import re
import sys
import threading
import warnings
from contextlib import suppress
from importlib.util import decode_source

from filesum.errors import RefusedError
from filesum.languages.python import lexing
from filesum.languages.python.notices import is_generated as is_generated

# CPython's parser takes about 500 bytes of memory for each.
MAX_TOKENS = 400_000
_NEWEST = max(sys.version_info[1], 14)
# Neither `ast.parse` nor `catch_warnings` may be used by two threads at once.
_PARSING = threading.Lock()
_PIECE = re.compile(
    rf"(?P<gap>[ \t\f\r]+|\\\n|#.*)|(?P<text>[rRuU]?(?:{lexing.STRING}))|[()\n;]|\Z"
)


class TooLargeError(RefusedError):
    """A file has more tokens than `MAX_TOKENS`."""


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
    return parse_any(text)[0]


def parse_any(text: str) -> tuple[ast.Module, bool]:
    """Return the tree, and whether its syntax is newer than the running Python's."""
    if lexing.has_more_tokens(text, MAX_TOKENS):
        raise TooLargeError(
            f"over the limit of {MAX_TOKENS:,} tokens; add it to `exclude`"
        )
    try:
        with _PARSING, warnings.catch_warnings(action="ignore"):
            try:
                return ast.parse(text), False
            except SyntaxError:
                if sys.version_info >= (3, 14):
                    raise
            from filesum.languages.python import newer

            return newer.parse(text), True
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None)
        cause = f"{getattr(error, 'msg', error)}{f' at line {line}' if line else ''}"
        raise RefusedError(
            f"syntax error: {cause} (read as Python 3.{_NEWEST})"
        ) from error
    except (RecursionError, MemoryError) as error:
        raise RefusedError(
            f"nested too deeply for Python {sys.version.split()[0]} to parse"
        ) from error


def leading_docstring(code: str) -> tuple[str, int]:
    """Return the module docstring and its last line, reading no further than that.

    This serves old and foreign files, whose remainder may be Python 2.
    """
    start, end = _leading_literal(code)
    if end:
        with suppress(RefusedError):
            docstring = ast.get_docstring(parse(code[start:end]))
            return docstring or "", code.count("\n", 0, end) + 1
    return "", 0


def without_docstring(code: str) -> str:
    """Remove the module docstring, and the blank lines after it."""
    start, end = _leading_literal(code)
    if not end:
        return code
    rest = re.sub(r"\A[ \t]*;[ \t]*", "", code[end:])
    return code[:start] + rest.lstrip("\r\n")


def _leading_literal(code: str) -> tuple[int, int]:
    """Return the span of the first statement if it is only text, else (0, 0)."""
    at = start = end = depth = texts = 0
    while piece := _PIECE.match(code, at):
        at = piece.end()
        if piece["text"] or piece[0] in ("(", ")"):
            start, end = start if end else piece.start(), at
            depth += (piece[0] == "(") - (piece[0] == ")")
            texts += bool(piece["text"])
        elif piece[0] in ("", ";") or (piece[0] == "\n" and end and not depth):
            return (start, end) if texts and not depth else (0, 0)
    return 0, 0
