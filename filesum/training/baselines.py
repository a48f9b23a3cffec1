"""Summaries that need no model, to measure the model against."""

import re
from collections.abc import Callable
from pathlib import PurePosixPath

from filesum.languages.python import parsing, syntax
from filesum.model.inputs import Source
from filesum.sentences import first_sentence, words


def file_name(given: Source) -> str:
    """Fill a template with the file's name."""
    path = PurePosixPath(given.path)
    said = words(path.parent.name if path.stem == "__init__" else path.stem)
    if about := " ".join(word for word in said if word not in ("test", "tests")):
        is_test = len(about.split()) < len(said)
        return f"Tests for {about}." if is_test else f"{about.capitalize()} module."
    return ""


def first_definition(given: Source) -> str:
    """Copy the first public definition's docstring, or else fall back on the name."""
    for node in syntax.statements(syntax.parse(given.code.encode(errors="replace"))):
        name = node.child_by_field_name("name")
        if (
            node.type in syntax.DEFINITIONS
            and name
            and not re.match(b"_", name.text or b"")
        ):
            literal = syntax.docstring(node.child_by_field_name("body"))
            text = (literal.text or b"").decode() if literal else ""
            if sentence := first_sentence(parsing.leading_docstring(text + "\n")[0]):
                return sentence
    return file_name(given)


def neighbour(given: Source) -> str:
    """Copy the closest neighbour's summary, or else fall back on the name."""
    return given.neighbours[0][1] if given.neighbours else file_name(given)


BASELINES: dict[str, Callable[[Source], str]] = {
    "file name": file_name,
    "first definition": first_definition,
    "neighbour": neighbour,
}
