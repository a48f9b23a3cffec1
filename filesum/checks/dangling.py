"""FS003: a docstring names a definition that its file once had, and has lost."""

import re
from functools import lru_cache

from filesum.checks.subject import Alarm, Subject, listed
from filesum.languages.record import Module
from filesum.sentences import words

MENTION = re.compile(r"(?<![\w/-])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_ABOUT_THE_PAST = re.compile(
    r"\b(?:moved|removed|renamed|replac\w+|deprecated|former\w*|previous\w*|legacy|old"
    r"|no longer|used to|instead|lives? in|now in|was|were|version(?:changed|added))\b",
    re.IGNORECASE,
)


def judge(subject: Subject) -> Alarm | None:
    """Apply the rule."""
    if not subject.past or not (lost := subject.past.lost):
        return None
    message = (
        f"Dangling docstring: it names {listed(lost)}, which this file no longer has. "
        f"Edit it, or run {subject.advice('accept')}"
    )
    return subject.alarm("dangling", message, lost)


def mentions(docstring: str, module_name: str) -> set[str]:
    """Return the words that the docstring uses as names of code in this file."""
    sentences = re.split(r"(?<=[.!?])\s|\n\s*\n", docstring)
    return {name for each in sentences for name in _names_in(each, module_name)}


@lru_cache(8192)
def _names_in(sentence: str, module_name: str) -> list[str]:
    found = []
    for match in MENTION.finditer(sentence):
        name, *members = match[0].split(".")
        if members and module_name in (name, *members[:-1]):
            name = members[-1]
        elif members and not name[0].isupper():
            continue  # It belongs to another module.
        if name.endswith("_"):
            continue  # A reST link, or a special method.
        start, end = match.span()
        if (
            "_" in name.strip("_")
            or sentence.endswith(("`", "`~", "`.", "L{", "C{"), 0, start)
            or sentence.startswith("(", end)
            or (not name.islower() and _is_class(name, sentence, start, end))
        ):
            found.append(name)
    return found if found and not _ABOUT_THE_PAST.search(sentence) else []


def _is_class(name: str, sentence: str, start: int, end: int) -> bool:
    if name.istitle() and (
        sentence.endswith("class ", 0, start)
        or re.match(r" (?:class|exception)\b", sentence[end : end + 11])
    ):
        return True
    return bool(re.search(r"[a-z][A-Z]|[A-Z]{2}[a-z]{2}", name))


def unexplained(module: Module, module_name: str) -> list[str]:
    """Return the mentioned names that the file neither defines nor imports."""
    if "*" in module.imported:
        return []
    here = {module_name, *module.defined, *module.imported, *module.exported}
    here |= {target.partition(".")[0] for target in module.imports}
    return sorted(mentions(module.docstring or "", module_name) - here)


def definitions(module: Module) -> set[str]:
    """Return the names that can dangle.

    A docstring that uses an attribute's name, or a method's of one word, mostly
    means something else by it.
    """
    methods = {name for names in module.methods.values() for name in names}
    return {*module.top_level, *(name for name in methods if len(words(name)) > 1)}
