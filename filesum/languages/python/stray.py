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
_NUMBERED = re.compile(r"#|\d+[.)] |(?:section|step|part|chapter) \w{1,4}\b", re.I)
_ABOUT_THE_FILE = re.compile(r"\bthis (?:module|file|script|program|package)\b", re.I)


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
        names = [] if node.level else [node.module or ""]
    else:
        names = [alias.name for alias in node.names]
    return any(name.partition(".")[0] == "streamlit" for name in names)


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
    lines = [line.strip()[:200] for line in text.strip().split("\n")]
    worded = _worded(text)
    if _ABOUT_THE_FILE.search(text):
        return False
    if 2 < len(lines) <= 5 and worded == lines[1:-1]:  # Between two rules.
        return True
    if len(worded) != 1:
        return False
    if len(lines) > 1 or _DECORATED.match(title := worded[0]) or _NUMBERED.match(title):
        return True
    # A string straight after an assignment documents it.
    headings = sum(
        len(_worded(_text(node))) == 1
        and (
            not isinstance(above, ast.Assign | ast.AnnAssign)
            or node.lineno > (above.end_lineno or 0) + 1
        )
        for above, node in pairwise(body)
    )
    is_label = len(title.split()) <= 2 or title.isupper()
    return headings > 1 or (is_label and not title.endswith("."))


def _worded(text: str) -> list[str]:
    lines = (line.strip()[:200] for line in text.split("\n"))
    return [line for line in lines if any(map(str.isalpha, line))]
