"""FS010: a docstring speaks of a class in plain words, and its file has lost it.

The class was public, had a name of several words, and was there when the docstring was
written. Now those words are nowhere in the code, and no new class has its methods.

    '''Wrap the HTTP client with the rate limiter and the retry policy.'''

Once `RateLimiter` is deleted, this promises what is not there. Edit the sentence.
"""

import re

from filesum.checks.subject import Alarm, Subject, listed
from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.project import loading
from filesum.sentences import words


def judge(subject: Subject) -> Alarm | None:
    """Apply the rule."""
    past, module, path = subject.past, subject.module, subject.file.path
    if not past or past.methods.keys() <= module.methods.keys():
        return None
    language = language_of(path)
    if language.speaks_for_package(path.name) or "*" in module.imported:
        return None
    gone = {
        name: phrase
        for name, methods in past.methods.items()
        if name in past.public
        and name not in module.defined
        and not _is_renamed(methods, subject)
        and (phrase := _phrase(name, module.docstring or ""))
    }
    try:
        text = language.decode(loading.read(path)) if gone else ""
    except RefusedError:
        return None
    code = re.sub(r"[\W_]+", "", language.without_docstring(text) + path.stem).lower()
    if not (lost := [name for name in gone if "".join(words(name)) not in code]):
        return None
    said = listed([f'"{gone[name]}" ({name})' for name in lost])
    message = (
        f"Lost class: the docstring speaks of {said}, which this file no longer has. "
        f"Edit it, or run {subject.advice('accept')}"
    )
    return subject.alarm("lost-class", message, lost)


def _is_renamed(methods: list[str], subject: Subject) -> bool:
    """The words describe the class as well under its new name."""
    before, now = subject.past.methods if subject.past else {}, subject.module.methods
    return any(
        2 * len({*methods} & {*now[name]}) >= max(len(methods), len(now[name]))
        for name in now.keys() - before.keys()
    )


def _phrase(name: str, docstring: str) -> str:
    """Return the class's words as the docstring has them, after an article."""
    from filesum.languages.python.references import is_about_the_past, sentences

    if len(parts := words(name)) < 2:
        return ""
    spelt = re.compile(r"\b(?:the|an?)\s+" + r"[\s-]+".join(parts) + r"(?![\w-])", re.I)
    for sentence in sentences(docstring):
        if (found := spelt.search(sentence)) and not is_about_the_past(sentence):
            return " ".join(found[0].split())
    return ""
