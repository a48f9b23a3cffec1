"""Find what shows a file's purpose besides its definitions: calls, help texts, remarks.

A script may define nothing, and a file of routes or models is told from any other by
its decorators and fields.
"""

import builtins
import os
import re
from bisect import bisect
from collections.abc import Iterator

from tree_sitter import Node, Query, QueryCursor

from filesum.languages.python import syntax

_CUES = Query(
    syntax.PYTHON,
    """
    (keyword_argument name: (_) @_name
      (#any-of? @_name "help" "description" "summary" "title" "usage")) @help
    (call) @call
    (comment) @remark
    """,
)
_MAIN = re.compile(rb"_?(?:main|cli|run|handle)")
_PROSE = re.compile(rb"[A-Za-z]{2}[,:]? [A-Za-z]+[,:]? \S")
_REPORTS = re.compile(rb"print|echo|log|warn|info|debug|error|exception|write", re.I)
# Any file may call these.
_COMMONPLACE = {
    name.encode()
    for names in map(dir, (builtins, str, list, dict, set, os.path, re))
    for name in (*names, "ArgumentParser", "add_argument", "parse_args", "exit", "main")
}


def cues(root: Node) -> Iterator[tuple[str, Node]]:
    """Yield (kind, node). Within a kind, any first few are spread over the file."""
    found = QueryCursor(_CUES).captures(root)
    for node in _spread(found.get("help", [])):
        if _PROSE.search(_text(node).partition(b"\n")[0]):
            yield "help", node
        elif text := _first_prose(node):
            yield "help", text
    called = set()
    scripted = _scripted(root)
    for node in _spread(found.get("call", [])):
        function = node.child_by_field_name("function")
        name = _text(
            function and (function.child_by_field_name("attribute") or function)
        )
        if _REPORTS.search(name):
            if text := _first_prose(node):
                yield "message", text
        elif name not in called and name not in _COMMONPLACE:
            called.add(name)
            yield "step" if bisect(scripted, node.start_byte) % 2 else "call", node
    for node in _spread(found.get("remark", [])):
        if node.parent != root and _PROSE.search(_text(node)):
            yield "remark", node


def decorators(definition: Node) -> list[Node]:
    """Return a definition's decorators, less those that say nothing of its job."""
    parent = definition.parent
    above = parent.children if parent and parent.type == "decorated_definition" else []
    plain = re.compile(
        rb"@(?:[\w.]*\.)?(?:\w*property|\w+method|setter|over\w+|wraps|patch|mark)\b"
    )
    return [n for n in above if n.type == "decorator" and not plain.match(_text(n))]


def _scripted(root: Node) -> list[int]:
    """Return start, end, start, end... of the top-level code, and of main."""
    edges = []
    for node in root.named_children:
        node = node.child_by_field_name("definition") or node
        is_main = _MAIN.fullmatch(_text(node.child_by_field_name("name")))
        if is_main or node.type not in syntax.DEFINITIONS:
            edges += [node.start_byte, node.end_byte]
    return edges


def _first_prose(node: Node) -> Node | None:
    """Return the string that a call or an argument begins with, if it is prose."""
    inner: Node | None = node
    while inner and inner.type != "string":
        inner = (
            inner.child_by_field_name("value")
            or inner.child_by_field_name("arguments")
            or inner.named_child(0)
            if inner.named_child_count
            else None
        )
    return inner if _PROSE.search(_text(inner).partition(b"\n")[0]) else None


def _spread(nodes: list[Node]) -> list[Node]:
    ordered = sorted(nodes, key=lambda node: (node.start_byte, -node.end_byte))
    order = sorted(range(len(ordered)), key=lambda at: at * 0.6180339887 % 1)
    return [ordered[at] for at in order]


def _text(node: Node | None) -> bytes:
    return (node.text if node else None) or b""
