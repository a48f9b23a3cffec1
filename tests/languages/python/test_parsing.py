"""Reading the docstring without the rest of a file, and the limits on a file."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from filesum.errors import RefusedError
from filesum.languages.python import analyse, insert, parsing, syntax


@given(
    st.sampled_from(["", "#!/bin/python\n\n", "# 'a' (\n"]),
    st.sampled_from(["{}", "({})", "(\n  # It's (\n  {}\n)", "(({}))", "{} \\\n 'b'"]),
    st.sampled_from(['"Hid."', "r'''Hid\n'#'''", 'U"Hid\\"" ""', '"""Hid\\\n"""']),
    st.sampled_from(["\n", "\n\n\n", "; "]),
)
def test_a_docstring_in_any_form_is_found_and_hidden(header, form, literal, gap):
    code = f"{header}{form.format(literal)}{gap}x = 1\n"
    tree = ast.parse(code)
    found = ast.get_docstring(tree), tree.body[0].end_lineno
    assert parsing.leading_docstring(code) == found
    assert parsing.without_docstring(code) == f"{header}x = 1\n"


@pytest.mark.parametrize("code", ['"a".b()', '("a", "b")', "()", 'b"a"', '("a"', "x"])
def test_what_is_no_docstring_is_not_hidden(code):
    assert parsing.leading_docstring(code) == ("", 0)
    assert parsing.without_docstring(code) == code


def test_a_function_s_docstring_in_brackets_is_hidden():
    code = 'def f():\n    (  # Why.\n    "a" "b")\n    return ("c")\n'
    assert syntax.without_inner_docstrings(code) == 'def f():\n    return ("c")\n'


def test_statements_need_no_node_of_their_own():
    text, assignment = syntax.parse(b'"Doc."\na = b = 1\n').children
    assert syntax.docstring(text).text == b'"Doc."'  # A body of one bare string.
    assert [name.text for name in syntax.assigned(assignment.child(0))] == [b"a", b"b"]


@pytest.mark.parametrize(
    "code",
    ["[" + "1," * 210_000 + "]", "f'" + "{a}" * 40_000 + "'"],
    ids=["list", "fields"],
)
def test_too_many_tokens_are_refused_unless_the_file_is_generated(code):
    with pytest.raises(RefusedError, match="400,000 tokens; add it to `exclude`"):
        analyse(code.encode())
    assert analyse(f"# @generated\n{code}".encode()).skip == "generated file"


@pytest.mark.parametrize("line", ["x = '{}'", "#{}"])
def test_a_long_line_of_few_tokens_is_edited(line):
    data = f"import a\n{line.format('1,' * 500_000)}\n".encode()
    assert insert(data, "Sum.") == b'"""Sum."""\n\n' + data


def test_a_long_run_of_comments_is_thinned_and_moves_nothing():
    run = b"    # Remark.\n" * 600
    source = b"def f():\n" + run + b"    '''\n" + run + b"# '''\ndef g(): pass\n"
    root = syntax.parse(source)
    assert not root.has_error
    assert root.children[-1].start_byte == source.index(b"def g")
    assert str(root).count("(comment)") == 20
    assert str(syntax.parse(run[: len(run) // 2])).count("(comment)") == 300
