"""Score how far a file's code has drifted from the summary that was written for it.

The score is 0 unless most of the public definitions have gone, or most are new. Then
it is how far the summary's words have faded from the code, from 0 to 1, averaged with
more weight on those that were in a name or used often. Words in surviving definitions
count only as far as those still make up the file.
"""

import re
import sys
from collections.abc import Collection, Iterable, Mapping
from pathlib import PurePosixPath
from typing import NamedTuple

from filesum.checks.dangling import MENTION
from filesum.checks.subject import Past
from filesum.languages.record import Module
from filesum.sentences import topic, words

# Set on the dev repositories of benchmarks/drift.py.
MOST = 0.6
_USES_FOR_HALF_WEIGHT = 3
_DOUBT = 0.5  # The weight of a word that never fades, so that one word proves little.
_STAND_IN = 0.2  # That of a word of the old names, if the code had none of the summary.
# These name a file's role, which outlives its definitions.
_ROLES = topic("base common compat helper misc shared test tool util utility")
_TESTS = {"test", "tests", "unittest", "pytest"}


class Turnover(NamedTuple):
    """The public names that a file has lost and gained."""

    gone: list[str]
    came: list[str]


def score(past: Past, module: Module, path: str, code: str) -> float:
    """Return the drift. ``code`` is the file's present text, without its docstring."""
    gone, came = turnover(past, module)
    name, new = PurePosixPath(path).stem, share(came, module.public)
    # A package is more than its __init__.py, whose definitions often move down into it.
    is_package = name == "__init__"
    changed = (
        new * (len(came) > 1) if is_package else max(share(gone, past.public), new)
    )
    if changed < MOST or not past.public or _hands_on(module, name):
        return 0.0
    then = {word: n for word, n in past.echoes.items() if _tells(word)}
    named = {word for word in topic(" ".join(past.public)) if _tells(word)}
    kept = _definitions(code, module.public.keys() - {*came}).lower()
    code = code.lower()
    weights = {}
    is_swept = len(gone) > 2 and len(came) > 1 and not is_package
    if is_swept and then and not any(then.values()):
        then, weights = dict.fromkeys(named, 1), dict.fromkeys(named, _STAND_IN)
    faded, total, carried_on = 0.0, _DOUBT, topic(" ".join(came))
    for word, before in then.items():
        now = code.count(word) - new * kept.count(word)
        uses = max(before, now)
        weight = weights.get(word) or (
            1 if word in named else uses / (uses + _USES_FOR_HALF_WEIGHT)
        )
        total += weight
        if now < before and word not in carried_on:
            faded += weight * (1 - now / before) ** 2
    return faded / total


def turnover(past: Past, module: Module) -> Turnover:
    """Compare the definitions. One that is private, imported or respelt has not gone.

    Nor has a class whose methods live on, in another class or as functions.
    """
    here = spellings([*module.defined, *module.imported, *module.exported])
    were = spellings([*past.public, *(m for ms in past.methods.values() for m in ms)])

    def is_in(name: str, methods: Mapping[str, list[str]], known: set[str]) -> bool:
        own = spellings(methods.get(name, []))
        return spellings([name]) <= known or len(own & known) >= max(2, MOST * len(own))

    return Turnover(
        [name for name in past.public if not is_in(name, past.methods, here)],
        [name for name in module.public if not is_in(name, module.methods, were)],
    )


def share(names: Collection[str], sizes: Mapping[str, int]) -> float:
    """Return the names' share of the definitions, by count or by size if more."""
    lines = sum(sizes[name] for name in names)
    return max(len(names) / len(sizes), lines / sum(sizes.values())) if names else 0.0


def spellings(names: Iterable[str]) -> set[str]:
    """``getUser``, ``get_user`` and ``_get_user`` are one definition, renamed."""
    return {" ".join(sorted(words(name))) for name in names}


def _tells(word: str) -> bool:
    return len(word) > 2 and word not in _ROLES


def _hands_on(module: Module, name: str) -> bool:
    """Say whether the file stands for what it imports, as shims and tests do."""
    imported = {*module.imported, *".".join(module.imports).split(".")}
    if _TESTS & set(words(name)):
        cited = {each.split(".")[-1] for each in re.findall(MENTION, module.summary)}
        return bool(cited & imported - _TESTS)
    packages = {target.partition(".")[0] for target in module.imports}
    is_thin = not module.public and not packages <= sys.stdlib_module_names
    return is_thin or "*" in imported


def _definitions(code: str, names: Collection[str]) -> str:
    """Return the text of the top-level definitions that have these names."""
    blocks = re.finditer(
        r"(?m)^(?:class|def|async def) (\w+).*(?:\n(?![\w@]).*)*+", code
    )
    return "\n".join(block[0] for block in blocks if block[1] in names)
