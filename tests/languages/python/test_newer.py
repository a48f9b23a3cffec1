"""Syntax newer than the running Python is read, and broken code is still refused.

Both lists agree with CPython 3.14.
"""

import ast
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filesum.errors import RefusedError
from filesum.languages.python import parsing, splice
from filesum.languages.python.analysis import analyse

SOUND = [
    "type A = int",
    "type A[T]=list[T]; type B = A",
    "if x: type É[T: (int, str), *Ts, **P] = lambda a, b: T",
    "type A[\n    T,  # Why] = '\n\n    U,\n] = (\n    T | U\n)",
    "type \\\n  type = type",
    "def f[T](x: T) -> T: ...",
    "@d(f'{a['b']}')\nasync def f [T = int, *Ts = *tuple[int], **P = [str]] (): ...",
    "class A[T]: pass",
    "class A[\n    T: 'é]',\n](B[T]):\n    def f[U: A[f'{a['b']}']](self): ...",
    'x = f"{a["b"]}"',
    'x = "é", f"{"\\n".join(a)!r:>{w["c"]}}" "b" f"{c}", 1',
    "x = f'{\n    a  # It's } here.\n}'; y = 1",
    'x = f"{f"{f"{1}"}"}"',
    'x = rf"\\N{a["b"]}\\{c}", f"\\N{BULLET} {{{a["b"] = }}}"',
    'x = f"""{a["""b"""]}\n"{b != c}" """',
    'x = f"{(lambda: a["b"])():{c}.{d}f}"',
    'x = t"a {b!r}" T"{c}", rt"\\d{e}", t""',
    "try: pass\nexcept A, B: pass",
    "try: pass\nexcept* A, b.C,:\n    f'{a['b']}'",
    "try: pass\nexcept(A), B[1:2]: x = f'{a['b']}'\nexcept (C, D) as e: pass",
]
BROKEN = [
    "type A =",
    "type A = int, str",
    "type A = B = int",
    "type A[] = int",
    "x = type A = int",
    "type A.b = int",
    "def f[](): pass",
    "def f[T U](): pass",
    "def f[T,,](): pass",
    "def f[1](): pass",
    "def f[T, /](): pass",
    "def f[*T: int](): pass",
    "def f[T, *](): pass",
    'f"{a["b"] for a in c}"',
    'f"{a["b"]\\}"',
    "def f[***T](): pass",
    "def f[* *T](): pass",
    "def f[T = *a](): pass",
    "def f[T: 1 +](): pass",
    "def f[T][U](): pass",
    "def f[T(): pass",
    "def f[T]():\npass",
    'f"{a["b"] +}"',
    'f"{a["b"]"',
    'f"{a["b"]}}"',
    'f"{a["b"]!z}"',
    'f"{a["b"]}{}"',
    'f"{a["b"]}{ # c\n}"',
    'f"{a["b"]}\n"',
    'f"{a["b"]}\\N{no such name}"',
    'f"{a["b"]:{c}"',
    'f"{a["b"]}" b"c"',
    'f"{a["b"]}" = 1',
    't"a" "b"',
    'f"{a}" t"b"',
    "try: pass\nexcept A, B as e: pass",
    "try: pass\nexcept , A: pass",
    "print 'a'",
    "<<<<<<< HEAD",
]
OLD = ["type = type(a)", "x = type in [1]", "x = 'def f[T]'  # type A = (", "f'{a}'"]
statements = st.lists(st.sampled_from(SOUND + OLD), min_size=1, max_size=4)


@pytest.mark.parametrize("code", SOUND)
def test_sound_code_is_read_and_keeps_its_lines(code):
    tree = parsing.parse(f"{code}\nlast = 1\n")
    assert tree.body[-1].lineno == code.count("\n") + 2


@pytest.mark.parametrize("code", BROKEN)
@pytest.mark.parametrize("above", ["", "type Z[T] = T\n"])
def test_broken_code_is_refused(above, code):
    with pytest.raises(RefusedError, match="syntax error"):
        analyse(f"{above}{code}\n".encode())


def test_the_error_is_the_real_one_and_not_the_newer_syntax():
    with pytest.raises(RefusedError, match="at line 3"):
        analyse(b"def f[T](): pass\nx = 1\ny = = 2\n")


def test_the_record_sees_through_newer_syntax():
    module = analyse(b"type A[T] = T\nclass B[T]:\n    def c[U](self): ...\n")
    assert (module.top_level, module.methods) == (["A", "B"], {"B": ["c"]})
    assert module.newer_syntax == (sys.version_info < (3, 12))
    assert analyse(b'\n\nx = f"{"a" + __doc__}"').skip == "uses __doc__"
    assert analyse(b'f"Read {a["b"]}."\nx = 1').misplaced == "is an f-string"


def test_columns_are_kept():
    line = 'type É = "é"; x = f"{a["é"]}"; last = 1'
    assert parsing.parse(line).body[-1].col_offset == line.encode().index(b"last")


@given(statements, st.sampled_from(["\n", "\r\n"]))
def test_every_edit_works_in_newer_syntax(parts, ending):
    def file(head):
        return (
            (head + "\n".join(["import a", *parts, ""])).replace("\n", ending).encode()
        )

    edited = splice.insert(file(""), "Old one.")
    assert edited == file('"""Old one."""\n\n')
    assert splice.replace_summary(edited, "New.", 79) == file('"""New."""\n\n')
    assert splice.rewrite_spans(edited, [(0, 3, "An")]) == file('"""An one."""\n\n')


@pytest.mark.parametrize(
    "template",
    [
        "def f[{}](): pass",
        "class A[T = {}]: pass",
        "type {} = int",
        "type A[T: {}] = int",
        "type A = {}",
        'f"{} {{a["b"]}}"',
        'f"{{a["b"] + {}}}"',
        't"{{a:{}}}"',
        "try: pass\nexcept A, {}: pass",
    ],
)
def test_the_proof_notices_a_change_inside_newer_syntax(template):
    before = parsing.parse(template.format("X"))
    same, other = (f'"Doc."\n{template.format(name)}'.encode() for name in "XY")
    assert splice._proved(same, before, "Doc.") == same
    with pytest.raises(RefusedError, match="more than the docstring"):
        splice._proved(other, before, "Doc.")


@given(statements, st.randoms(), st.sampled_from(["", *"[]{}'\"\\\n#,*=: "]))
def test_damaged_code_gives_a_tree_or_a_refusal(parts, chance, character):
    code = "\n".join(parts)
    at = chance.randrange(len(code))
    try:
        tree = parsing.parse(code[:at] + character + code[at + 1 :])
    except RefusedError as error:
        assert "syntax error" in str(error)
    else:
        assert isinstance(tree, ast.Module)
