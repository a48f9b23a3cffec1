"""All that knows Python's syntax. This module meets the `Language` protocol."""

from filesum.languages.python.analysis import analyse
from filesum.languages.python.definitions import find_definitions
from filesum.languages.python.glance import declarations, may_define, top_names
from filesum.languages.python.parsing import (
    decode,
    is_generated,
    leading_docstring,
    without_docstring,
)
from filesum.languages.python.roles import claims, holds_tests, speaks_for_package
from filesum.languages.python.splice import insert, replace_summary, rewrite_spans

__all__ = [
    "QUOTES", "SUFFIXES", "analyse", "claims", "declarations", "decode",
    "find_definitions", "holds_tests", "insert", "is_generated", "leading_docstring",
    "may_define", "replace_summary", "rewrite_spans", "speaks_for_package",
    "top_names", "without_docstring",
]  # fmt: skip

SUFFIXES: tuple[str, ...] = (".py", ".pyw")
QUOTES = 6
