"""Reading references out of a docstring."""

from hypothesis import given
from hypothesis import strategies as st

from filesum.languages.python.references import cited, mentions

PIECES = "a|b_c|FooBar|.|/|-|--|`|(|)|:mod:`|~|.py|é|python -m |from | import |>>> |,"
PIECES = [*PIECES.split("|"), "\\", "$", "https://", "was", " ", "\n", "\n\n"]


@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join))
def test_a_mention_spells_its_reference(docstring):
    for mention in mentions(docstring):
        spelt = ".".join(docstring[start:end] for start, end in mention.spans)
        assert spelt == mention.reference.text


def test_a_flag_belongs_to_the_program_on_its_line():
    text = "python a/b.py --one \\\n  --two\npython -m c.d --three\nOr --four."
    flags = {r.text: r.program for r in cited(text) if r.kind == "flag"}
    assert flags == {
        "--one": "a/b.py",
        "--two": "a/b.py",
        "--three": "c.d",
        "--four": "",
    }


def test_patterns_and_other_machines_paths_are_not_references():
    assert not cited("/etc/a.conf ~/b/c.md data/*.csv out/{name}.txt $HOME/d.py")
