"""List a file's classes, functions, methods and constants, with their lines."""

import re
from functools import cache
from typing import TYPE_CHECKING, Literal

from filesum.languages.definition import Definition

if TYPE_CHECKING:
    from tree_sitter import Node

# At each comment the grammar looks past all that follow, which takes quadratic time.
# A line that could end a string is not taken for one.
_COMMENT = re.compile(rb"(?<!\\\n)^[ \t]*#(?!.*(?:\"\"\"|''')).*", re.MULTILINE)


def find_definitions(code: str) -> list[Definition]:
    """Return the definitions in order, a class before its members.

    Whatever a function defines is part of that function.
    """
    from filesum.languages.python import syntax  # `check` needs no tree-sitter.

    source = code.encode(errors="replace")
    lines = source.split(b"\n")
    found = []

    def text(node: "Node") -> str:
        return source[node.start_byte : node.end_byte].decode(errors="replace")

    @cache
    def with_comments(row: int) -> int:
        while row and lines[row - 1].lstrip().startswith(b"#"):
            row -= 1
        return row

    bare = _COMMENT.sub(lambda comment: b" " * len(comment[0]), source)
    scopes = [("", syntax.parse(bare))]
    while scopes:
        parent, scope = scopes.pop()
        for node in syntax.statements(scope):
            kind: Literal["type", "function", "value"] = "value"
            whole, body = node, None
            if node.type in syntax.DEFINITIONS:
                kind = "type" if node.type == "class_definition" else "function"
                names = node.children_by_field_name("name")
                body = node.child_by_field_name("body")
                if (above := node.prev_sibling) and above.type == "decorator":
                    whole = node.parent or node
            elif node.type == "type_alias_statement":
                names = node.children_by_field_name("left")
            else:
                names = [] if parent else syntax.assigned(node)
            for each in names:
                name = text(each).partition("[")[0]
                first = with_comments(whole.start_point[0])
                span = each.start_point[0] + 1, first + 1, node.end_point[0] + 1
                literal = syntax.docstring(body)
                prose = _unquoted(text(literal)) if literal else ""
                found.append(Definition(name, parent, kind, *span, prose))
                if kind == "type" and body:
                    scopes.append((f"{parent}.{name}".lstrip("."), body))
    return sorted(found, key=lambda definition: definition.line)


def _unquoted(literal: str) -> str:
    return literal.lstrip("rRuUbBfF").strip("\"'").strip()
