"""Judge whether a docstring has stopped being true of its file."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache

from filesum.languages.python.analysis import Module
from filesum.project.cache import digest
from filesum.sentences import LICENCE, topic, words

# Set on the tuning repositories of benchmarks/alarms.py.
GONE_SHARE = 0.6
SWEPT_SHARE = 0.75
FADED_SHARE = 0.25
# These name a file's role, which outlives its definitions.
_ROLES = topic("base common compat helper misc test tool util utility")
_TESTS = {"test", "tests", "unittest", "pytest"}
_MENTION = re.compile(r"(?<![\w/-])[^\W\d]\w*(?:\.[^\W\d]\w*)*")
_ABOUT_THE_PAST = re.compile(
    r"\b(?:moved|removed|renamed|replac\w+|deprecated|former\w*|previous\w*|legacy|old"
    r"|no longer|used to|instead|lives? in|now in|was|were|version(?:changed|added))\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Past:
    """What history says about one docstring."""

    commit: str = ""  # Where the docstring got its wording.
    public: dict[str, int] = field(default_factory=dict)  # The definitions then.
    methods: dict[str, list[str]] = field(default_factory=dict)  # Those of its classes.
    echoes: dict[str, int] = field(default_factory=dict)  # As in `Module`.
    lost: list[str] = field(default_factory=list)  # Names that it had while mentioned.


@dataclass(frozen=True)
class Drift:
    """The public names that a file has lost and gained."""

    gone: list[str]
    came: list[str]


@lru_cache(1024)
def wording(docstring: str) -> str:
    """Return a hash of what a docstring says, blind to layout and copyright years."""
    said = [word for line in docstring.splitlines() for word in _said(line)]
    return digest(said)[:12]


@lru_cache(8192)  # Versions of a docstring share most of their lines.
def _said(line: str) -> list[str]:
    return [] if LICENCE.search(line) else words(line)


def mentions(docstring: str, module_name: str) -> set[str]:
    """Return the words that the docstring uses as names of code in this file."""
    sentences = re.split(r"(?<=[.!?])\s|\n\s*\n", docstring)
    return {name for each in sentences for name in _names_in(each, module_name)}


@lru_cache(8192)
def _names_in(sentence: str, module_name: str) -> list[str]:
    found = []
    for match in _MENTION.finditer(sentence):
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


def turnover(before: Mapping[str, int], module: Module) -> Drift | None:
    """Return the drift if most public definitions are gone, by count and by size."""
    if "*" in module.imported or before.keys() <= module.public.keys():
        return None
    here = _spellings(module)
    gone = [name for name in before if _spelling(name) not in here]
    if (
        not gone
        or len(gone) < GONE_SHARE * len(before)
        or sum(before[name] for name in gone) < GONE_SHARE * sum(before.values())
    ):
        return None
    return Drift(gone, [name for name in module.public if name not in before])


def staleness(past: Past, module: Module, module_name: str) -> Drift | None:
    """Return the drift if it leaves the summary describing another file.

    Renames and rewrites replace definitions too, while the summary stays true. So
    the names must also have changed their subject.
    """
    drift = turnover(past.public, module)
    subject = topic(module.summary)
    if drift is None or not subject or not module.public:
        return None
    if module_name == "__init__" and len(drift.came) < min(len(drift.gone), 2):
        return None  # The definitions have moved down into the package.
    if not drift.came and len(drift.gone) < SWEPT_SHARE * len(past.public):
        return None  # What is left is part of what the summary described.
    if _is_still_about(past, module) or _still_tests_it(module, module_name):
        return None
    methods = {method for name in drift.gone for method in past.methods.get(name, [])}
    surviving = {_spelling(method) for method in methods} & _spellings(module)
    if len(surviving) >= max(3, GONE_SHARE * len(methods)):
        return None  # Classes were renamed, or became functions.
    kept = past.public.keys() - drift.gone
    old, new = _vocabulary(past.public), _vocabulary([*module.defined, *kept])
    if echoed := subject & old:
        return drift if len(echoed - new) >= len(echoed & new) else None
    # The summary took no word from the old names, so only a clean sweep tells. Even
    # that says nothing about a package, which is more than its __init__.py.
    gone, came = _vocabulary(drift.gone), _vocabulary(drift.came)
    is_swept = (
        module_name != "__init__"
        and len(drift.gone) > 2
        and len(drift.came) > 1
        and len(drift.gone) >= SWEPT_SHARE * len(past.public)
        and len(gone & came) <= len(gone) / 3
    )
    return drift if is_swept else None


def _is_still_about(past: Past, module: Module) -> bool:
    """Say whether most of the summary's words that the code used are still in use."""
    used = [word for word, count in past.echoes.items() if count and word not in _ROLES]
    if not used:
        return sum(map(bool, module.echoes.values())) > len(module.echoes) / 2
    alive = [w for w in used if module.echoes.get(w, 0) > FADED_SHARE * past.echoes[w]]
    return len(alive) > len(used) / 2


def _still_tests_it(module: Module, module_name: str) -> bool:
    """Tests are about what they import, whatever they are called."""
    named = {name.split(".")[-1] for name in _MENTION.findall(module.summary)}
    imported = {*module.imported, *".".join(module.imports).split(".")}
    return bool(_TESTS & set(words(module_name)) and named & imported - _TESTS)


def _spellings(module: Module) -> set[tuple[str, ...]]:
    return set(map(_spelling, [*module.defined, *module.imported, *module.exported]))


def _spelling(name: str) -> tuple[str, ...]:
    """``getUser``, ``get_user`` and ``_get_user`` are one definition, renamed."""
    return tuple(sorted(words(name)))


def _vocabulary(names: Iterable[str]) -> set[str]:
    return {word for word in topic(" ".join(names)) if not word.isdigit()} - _ROLES
