"""Turn a file's bytes into text and a tree, as CPython would, or say why not."""

import ast
import gc
import io
import re
import stat
import sys
import tokenize
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import decode_source
from pathlib import Path

from filesum.errors import RefusedError

MAX_BYTES = 2 * 1024 * 1024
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


def read(path: Path) -> bytes:
    """Return the bytes of a regular file that is within the size limit."""
    try:
        status = path.stat()
        if not stat.S_ISREG(status.st_mode):
            raise RefusedError("not a regular file")
        if status.st_size > MAX_BYTES:
            raise RefusedError(
                f"over the size limit of {MAX_BYTES >> 20} MiB; add it to `exclude`"
            )
        return path.read_bytes()
    except OSError as error:
        raise RefusedError(f"cannot be read: {error.strerror}") from error


def decode(data: bytes) -> str:
    """Return the text, with every line ending as a newline."""
    try:
        return decode_source(data)
    except (SyntaxError, UnicodeError, LookupError) as error:
        raise RefusedError(
            f"cannot be decoded ({error}); save it as UTF-8, or give it a coding line"
        ) from error


@contextmanager
def without_collection() -> Iterator[None]:
    """While a tree lives, garbage collection frees nothing and takes a third longer."""
    collecting = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if collecting:
            gc.enable()


@without_collection()
def parse(text: str) -> ast.Module:
    """Return CPython's tree. Nothing is imported or run."""
    try:
        with warnings.catch_warnings(action="ignore"):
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


def leading_docstring(text: str) -> tuple[str, int]:
    """Return the module docstring and its last line, reading no further than that.

    This serves old and foreign files, whose remainder may be Python 2.
    """
    literal = []
    for token in _tokens(text):
        if token.type == tokenize.STRING or token.string in ("(", ")"):
            literal.append(token.string)
        elif token.type == tokenize.NEWLINE or token.string == ";":
            with suppress(RefusedError):
                return ast.get_docstring(parse(" ".join(literal))) or "", token.end[0]
            break
        elif token.type not in (tokenize.COMMENT, tokenize.NL):
            break
    return "", 0


def _tokens(text: str) -> Iterator[tokenize.TokenInfo]:
    with suppress(tokenize.TokenError, SyntaxError):
        yield from tokenize.generate_tokens(io.StringIO(text).readline)


def top_comments(text: str) -> str:
    """Return the comments and blank lines before the first statement."""
    match = _TOP_COMMENTS.match(text)
    return match[0] if match else ""


def is_generated(text: str, docstring: str) -> bool:
    """Say whether the top of the file says that a program wrote it."""
    return bool(_GENERATED.search(f"{top_comments(text)[:4000]}\n{docstring[:300]}"))
