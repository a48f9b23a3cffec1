"""Parse the syntax of Python 3.12 to 3.14 with the parser of an older Python.

Each new construct is masked by old syntax that takes up the same lines and columns,
and CPython parses the result. What was masked is parsed too, piece by piece, and put
back into the tree. So CPython still judges all of a file, and two trees are equal
only if the masked parts are.
"""

import ast
import keyword
import re
from bisect import bisect, bisect_left
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from filesum.languages.python import lexing

_SPACE = r"(?:[ \t\f]|\\\n)"
_NAME = r"[^\x00-@\[-^`{-\x7f][^\x00-/:-@\[-^`{-\x7f]*+"  # CPython judges the rest.
_CONSTRUCTS = re.compile(
    rf"#.*|{lexing.FORMATTED}|{lexing.STRING}"
    rf"|\b(?P<word>def|class|type){_SPACE}+(?P<name>{_NAME}){_SPACE}*(?=[\[=])"
    rf"|\b(?P<handler>except\b(?:{_SPACE}*\*)?)"
)
_EQUALS = re.compile(rf"{_SPACE}*=(?!=)")
_AFTER_PARAMETERS = re.compile(rf"{_SPACE}*[(:]")
_GAP = re.compile(lexing.GAP)
_TEMPLATE = "\x01"  # Fills the mask of a t-string, which joins no other kind.

_Position = tuple[int, int]


@dataclass(frozen=True)
class _Mask:
    """A span of the source, what stands in for it, and the trees of what it hides."""

    start: int
    end: int
    text: str
    kind: str = ""  # "f" or "t" for a string, "generic" or "alias".
    hidden: tuple[ast.AST, ...] = ()


def parse(text: str) -> ast.Module:
    """Return the tree of source in any syntax up to 3.14, or raise `SyntaxError`."""
    masks: list[_Mask] = []
    with suppress(SyntaxError):  # The rest stays as it is, for CPython to explain.
        for mask in _masks(text):
            masks.append(mask)
    masks.sort(key=lambda mask: mask.start)
    parts, places = [], []
    at, line, column = 0, 1, 0
    for mask in masks:
        for part, its_mask in ((text[at : mask.start], None), (mask.text, mask)):
            if its_mask and mask.kind:
                places.append(((line, column), mask))
            parts.append(part)
            line += (breaks := part.count("\n"))
            column = (0 if breaks else column) + _width(part.rpartition("\n")[2])
        at = mask.end
    tree = ast.parse("".join([*parts, text[at:]]))
    _unmask(tree, places)
    return tree


def _masks(text: str) -> Iterator[_Mask]:
    at = handled = 0
    while found := _CONSTRUCTS.search(text, at):
        at = found.end()
        mask = None
        if found["formatted"]:
            at, mask = _string(text, found.start())
        elif found["word"] and not keyword.iskeyword(found["name"]):
            mask = _declaration(text, found)
            at = mask.end
        elif found["handler"] and at > handled:
            handled, brackets = _handler(text, at)
            yield from brackets
        if mask:
            yield mask


def _string(text: str, start: int) -> tuple[int, _Mask | None]:
    """Return the end of an f-string or t-string, and a mask if it needs one."""
    end, fields, escapes = lexing.formatted(text, start)
    source = text[start:end]
    with suppress(SyntaxError):
        ast.parse(source)
        return end, None
    for part in escapes:
        try:
            f"{part} ".encode("ascii", "backslashreplace").decode("unicode_escape")
        except UnicodeError as error:
            raise SyntaxError(error.args[-1]) from error
    values = [ast.FormattedValue(_expression(each), -1, None) for each in fields]
    kind, quote = "t" if "t" in source[:2].lower() else "f", source[-1]
    filler = _TEMPLATE if kind == "t" else " "
    *above, last = source.split("\n")
    width = _width(last) - (1 if above else 3)
    mask = "".join(["f", quote, "\\\n" * len(above), filler * width, quote])
    return end, _Mask(start, end, mask, kind, (ast.Constant(source), *values))


def _declaration(text: str, found: re.Match[str]) -> _Mask:
    """Mask the type parameters of a definition, or the head of a type alias."""
    start = end = found.end()
    parameters: list[ast.AST] = []
    if text[start] == "[":
        end, parameters = _parameters(text, start + 1)
    if found["word"] != "type":
        if not _AFTER_PARAMETERS.match(text, end):
            raise SyntaxError("malformed definition")
        return _Mask(start, end, _blank(text[start:end], ""), "generic", (*parameters,))
    if not (equals := _EQUALS.match(text, end)) or not found["name"].isidentifier():
        raise SyntaxError("malformed type alias")
    start, end = found.start(), equals.end()
    # Like the alias, a lambda takes exactly one expression.
    blank = _blank(text[start:end], "lambda:")
    name = ast.Name(found["name"], ast.Store())
    return _Mask(start, end, blank, "alias", (name, *parameters))


def _parameters(text: str, start: int) -> tuple[int, list[ast.AST]]:
    """Parse type parameters as a function's, which they are but for their stars."""
    parts, at, last = [], start, (start - 1, ",")
    stars: dict[int, int] = {}  # By the index of the parameter.
    index = 0
    for end, mark in lexing.marks(text, start):
        if mark == "]":
            break
        follows = _GAP.fullmatch(text, last[0] + 1, end) if mark == "*" else None
        if follows and (
            last[1] == ","
            or (last == (end - 1, "*") == (at - 1, "*") and stars.get(index) == 1)
            or (last[1] == "=" and stars.get(index) == 1)
        ):
            stars[index] = stars.get(index, 0) + (last[1] != "=")
            parts.append(text[at:end])
            at = end + 1
        index += mark == ","
        last = last if mark == "\n" else (end, mark)
    inside = " ".join([*parts, text[at:end]])
    match parse(f"def _({inside}): pass").body:
        case [ast.FunctionDef(args=ast.arguments(posonlyargs=[], args=[_, *_]) as its)]:
            if all(n < len(its.args) and not its.args[n].annotation for n in stars):
                return end + 1, [ast.Constant(text[start:end]), its]
    raise SyntaxError("malformed type parameters")


def _handler(text: str, start: int) -> tuple[int, list[_Mask]]:
    """Return the end of ``except A, B:``, and the brackets that it once needed."""
    is_list = False
    for end, mark in lexing.marks(text, start):
        if mark == ":" and is_list:
            opening = _Mask(start, start + (text[start] == " "), "(")
            return end, [opening, _Mask(end, end, ")")]
        if mark in ":\n":
            break
        is_list |= mark == ","
    return end, []


def _expression(source: str) -> ast.expr:
    match parse(f"({source})").body:
        case [ast.Expr(value=ast.GeneratorExp(lineno=1, col_offset=0))]:
            pass  # It has no brackets but ours.
        case [ast.Expr(value=value)] if not _GAP.fullmatch(source):
            return value
    raise SyntaxError("malformed field")


def _blank(source: str, head: str) -> str:
    """Return ``head``, and white space that ends where ``source`` does."""
    *above, last = source.split("\n")
    width = _width(last) - (0 if above else len(head))
    return head + " \\\n" * len(above) + " " * width


def _width(text: str) -> int:
    return len(text.encode(errors="surrogatepass"))  # The tree counts columns so.


def _unmask(tree: ast.Module, places: list[tuple[_Position, _Mask]]) -> None:
    """Give what each mask hides to the node that stands for it."""
    positions = [position for position, _ in places]
    left = dict(places)
    stack: list[ast.AST] = [tree]
    while stack and left:
        node = stack.pop()
        inside = range(len(places))
        if isinstance(node, ast.stmt | ast.JoinedStr):
            first = min([node, *getattr(node, "decorator_list", [])[:1]], key=_start)
            end = node.end_lineno or 0, node.end_col_offset or 0
            inside = range(
                bisect_left(positions, _start(first)), bisect_left(positions, end)
            )
        if isinstance(node, ast.JoinedStr):
            _unmask_string(node, [left.pop(positions[at]) for at in inside])
        elif inside:
            for _, field in ast.iter_fields(node):
                if isinstance(field, list):
                    stack += [each for each in field if isinstance(each, ast.AST)]
                    field[:] = [_unmask_alias(each, left) for each in field]
                elif isinstance(field, ast.AST):
                    stack.append(field)
            if hasattr(node, "decorator_list"):
                _unmask_generic(node, positions, left)
    if left:
        raise SyntaxError("invalid syntax", (None, min(left)[0], None, None))


def _unmask_string(node: ast.JoinedStr, masks: list[_Mask]) -> None:
    if any(mask.kind == "t" for mask in masks) and not all(
        isinstance(part, ast.Constant) and not str(part.value).strip(_TEMPLATE)
        for part in node.values
    ):
        raise SyntaxError(
            "cannot mix t-strings with other strings", (None, node.lineno, None, None)
        )
    node.values += [each for mask in masks for each in _placed(mask, node)]


def _unmask_generic(
    node: Any, positions: list[_Position], left: dict[_Position, _Mask]
) -> None:
    first = positions[(at := bisect(positions, _start(node))) : at + 1]
    mask = left.get(first[0]) if first else None
    if mask and mask.kind == "generic" and first[0] < _start(node.body[0]):
        _set_parameters(node, _placed(left.pop(first[0]), node))


def _unmask_alias(node: object, left: dict[_Position, _Mask]) -> object:
    match node:
        case ast.Expr(value=ast.Lambda(body=value)) if _start(node) in left:
            name, *parameters = _placed(left.pop(_start(node)), node)
            alias = ast.copy_location(ast.Assign([name], value), node)
            _set_parameters(alias, parameters)
            return alias
    return node


def _set_parameters(node: Any, parameters: list[ast.AST]) -> None:
    node.type_params = parameters
    node._fields = (*dict.fromkeys([*node._fields, "type_params"]),)


def _placed(mask: _Mask, host: ast.AST) -> list[Any]:
    """Return the hidden trees, every node at the position of its host."""
    for tree in mask.hidden:
        for node in ast.walk(tree):
            ast.copy_location(node, host)
    return list(mask.hidden)


def _start(node: Any) -> _Position:
    return node.lineno, node.col_offset
