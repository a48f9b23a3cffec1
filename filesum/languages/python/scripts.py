"""Tell a script from a module by what it does when it is run, with no main guard."""

import ast
import re
from collections.abc import Iterator

PERHAPS, SURELY = 1, 2
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_STARTS = re.compile(
    r"main|cli|run|run_\w+|serve\w*|launch|mainloop|Fire|input|parse_(?:known_)?args"
)
# What a module does to be ready for its importers.
_PREPARES = re.compile(
    r"_.*|(?:un)?register.*|add.*|set.*|init.*|config.*|include.*|install.*|.*warn.*"
    r"|.*patch.*|append|extend|insert|update|pop|remove|use|connect|mount|disable"
    r"|basicConfig|dictConfig|load_dotenv|autodiscover.*|model_rebuild|require.*"
)


def runs_unguarded(text: str, tree: ast.Module) -> int:
    """Return 0 for a file that only defines things, else `PERHAPS` or `SURELY`."""
    sign = 0
    for statement in _top_level(tree.body):
        match statement:
            case ast.Expr(value=ast.Call(func=called)):
                if _STARTS.fullmatch(_last_name(called)):
                    return SURELY
                if not _PREPARES.fullmatch(_last_name(called)):
                    sign = PERHAPS
            case ast.While():
                sign = PERHAPS
        if _starts_a_program(statement):
            return SURELY
    return SURELY if sign and text.startswith("#!") else sign


def _top_level(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    """Yield the statements that run, less those that only handle a failure."""
    stack = list(body)
    while stack:
        if not isinstance(statement := stack.pop(), _DEFINITIONS):
            yield statement
            stack += [
                *getattr(statement, "body", []),
                *getattr(statement, "orelse", []),
            ]


def _starts_a_program(statement: ast.stmt) -> bool:
    """Look for ``args = parser.parse_args()``, ``sys.argv[1]`` and ``exit(main())``."""
    match statement:
        case ast.Assign(value=ast.Call(func=called)) if re.fullmatch(
            r"input|parse_(?:known_)?args|docopt", _last_name(called)
        ):
            return True
        case ast.Assign(value=value) | ast.For(iter=value):
            first = value.args[:1] if isinstance(value, ast.Call) else []
            for each in (value, *first):
                if _last_name(getattr(each, "value", each)) == "argv":
                    return True
            return _last_name(value) == "argv"
        case (
            ast.Expr(value=ast.Call(func=called, args=[ast.Call()]))
            | ast.Raise(exc=ast.Call(func=called, args=[ast.Call()]))
        ):
            return _last_name(called) in ("exit", "SystemExit") and (
                statement.col_offset == 0
            )
    return False


def _last_name(node: object) -> str:
    return getattr(node, "id", None) or getattr(node, "attr", "")
