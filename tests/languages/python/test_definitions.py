import ast

from hypothesis import given
from hypothesis import strategies as st

from filesum.languages.python.definitions import find_definitions

from support import ROOT

SOURCE = '''\
import os
A = B = 1

# Why it is here.
@decorated(
    1
)
class Outer:
    r"""Holds things."""
    size = 1

    class Inner:
        async def deep(self): ...

    if os.name:
        def maybe(self):
            def hidden(): ...

type Pair[T] = tuple[T, T]
'''


def test_definitions_come_in_order_with_their_spans():
    assert [tuple(each) for each in find_definitions(SOURCE)] == [
        ("A", "", "value", 2, 2, 2, ""),
        ("B", "", "value", 2, 2, 2, ""),
        ("Outer", "", "type", 8, 4, 17, "Holds things."),
        ("Inner", "Outer", "type", 12, 12, 13, ""),
        ("deep", "Outer.Inner", "function", 13, 13, 13, ""),
        ("maybe", "Outer", "function", 16, 16, 17, ""),
        ("Pair", "", "value", 19, 19, 19, ""),
    ]


def test_a_hash_inside_a_string_is_no_comment():
    code = 'def a():\n    """One\n    # two\n    # three"""\nb = "\\\n# c"\nd = 1\n'
    found = find_definitions(code)
    assert [each.name for each in found] == ["a", "b", "d"]
    assert found[0].docstring == "One\n    # two\n    # three"


def test_lines_agree_with_cpython_on_real_files():
    for path in (ROOT / "filesum/project").glob("*.py"):
        code = path.read_text("utf-8")
        found = {(d.name, d.line, d.last_line) for d in find_definitions(code)}
        for node in ast.parse(code).body:
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                assert (node.name, node.lineno, node.end_lineno) in found


@given(st.integers(0, len(SOURCE)), st.integers(0, 30), st.text(max_size=8))
def test_broken_code_gives_lines_that_exist(at, cut, junk):
    code = SOURCE[:at] + junk + SOURCE[at + cut :]
    for each in find_definitions(code):
        assert 1 <= each.first_line <= each.line <= each.last_line
        assert each.name.split("\n")[0] in code.split("\n")[each.line - 1]
