"""Find a string that was meant as the module docstring, and is not one."""

import ast
import inspect
import re
from itertools import pairwise

from filesum.errors import RefusedError
from filesum.languages.python import parsing
from filesum.sentences import first_sentence

_READ_AT_MOST = 20_000
_DECORATED = re.compile(r"[-=#*~_+/<>─═━]{2}.*\w|.*\w.*[-=#*~_+/<>─═━]{3}$")
_ABOUT_THE_FILE = re.compile(r"\b(?:module|file|script|program|package)\b", re.I)


def misplaced(body: list[ast.stmt]) -> tuple[ast.stmt | None, str]:
    """Return the string's statement, and how it fails to be a docstring."""
    imports = [n for n in body if isinstance(n, ast.Import | ast.ImportFrom)]
    first = next(
        (n for n in body if not isinstance(n, ast.Import | ast.ImportFrom)), None
    )
    if any(map(_imports_streamlit, imports)):  # It shows bare strings on the page.
        return None, ""
    if isinstance(first, ast.Expr) and isinstance(first.value, ast.JoinedStr):
        return first, "is an f-string"
    if (text := _text(first)) and _is_prose(text) and not _is_banner(text, body):
        return first, "comes after the imports"
    return None, ""


def _imports_streamlit(node: ast.Import | ast.ImportFrom) -> bool:
    if isinstance(node, ast.ImportFrom):
        return not node.level and node.module == "streamlit"
    return any(alias.name == "streamlit" for alias in node.names)


def _text(node: ast.stmt | None) -> str:
    match node:
        case ast.Expr(value=ast.Constant(value=str(text))):
            return text
    return ""


def _is_prose(text: str) -> bool:
    """Code and licences are put in strings too, as a way to comment them out."""
    try:
        body = parsing.parse(text.strip()).body
    except RefusedError:
        body = []
    is_code = any(
        not isinstance(node, ast.Expr | ast.AnnAssign)
        or isinstance(node.value, ast.Call)
        for node in body
    )
    return not is_code and bool(first_sentence(inspect.cleandoc(text[:_READ_AT_MOST])))


def _is_banner(text: str, body: list[ast.stmt]) -> bool:
    """Say whether the string heads a section, as a comment would."""
    lines = [line.strip()[:200] for line in text.split("\n") if line.strip()]
    worded = [line for line in lines if any(map(str.isalpha, line))]
    if len(worded) != 1 or _ABOUT_THE_FILE.search(title := worded[0]):
        return False
    if len(lines) > 1 or _DECORATED.match(title) or title.startswith("#"):
        return True
    if title.endswith("."):
        return False
    # A string straight after an assignment documents it.
    headings = sum(
        bool(_text(node))
        and (
            not isinstance(above, ast.Assign | ast.AnnAssign)
            or node.lineno > (above.end_lineno or 0) + 1
        )
        for above, node in pairwise(body)
    )
    return headings > 1 or len(title.split()) <= 2 or title.isupper()
