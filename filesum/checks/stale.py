"""FS004: a file has changed its subject since its summary was written."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from filesum.checks.dangling import MENTION
from filesum.checks.subject import Alarm, Past, Subject, listed
from filesum.languages.record import Module
from filesum.sentences import topic, words

# Set on the tuning repositories of benchmarks/alarms.py.
GONE_SHARE = 0.6
SWEPT_SHARE = 0.75
FADED_SHARE = 0.25
# These name a file's role, which outlives its definitions.
_ROLES = topic("base common compat helper misc test tool util utility")
_TESTS = {"test", "tests", "unittest", "pytest"}


@dataclass(frozen=True)
class Drift:
    """The public names that a file has lost and gained."""

    gone: list[str]
    came: list[str]


def judge(subject: Subject) -> Alarm | None:
    """Apply the rule."""
    past, module = subject.past, subject.module
    if not past or not (drift := staleness(past, module, subject.file.path.stem)):
        return None
    message = (
        f"Stale docstring: it dates from {past.commit[:8]}. Gone since: "
        f"{listed(drift.gone)}. New: {listed(drift.came) or 'nothing'}. Run "
        f"{subject.advice('summarize --refresh')}, or {subject.advice('accept')}"
    )
    return subject.alarm("stale", message, module.public)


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
    named = {name.split(".")[-1] for name in re.findall(MENTION, module.summary)}
    imported = {*module.imported, *".".join(module.imports).split(".")}
    return bool(_TESTS & set(words(module_name)) and named & imported - _TESTS)


def _spellings(module: Module) -> set[tuple[str, ...]]:
    return set(map(_spelling, [*module.defined, *module.imported, *module.exported]))


def _spelling(name: str) -> tuple[str, ...]:
    """``getUser``, ``get_user`` and ``_get_user`` are one definition, renamed."""
    return tuple(sorted(words(name)))


def _vocabulary(names: Iterable[str]) -> set[str]:
    return {word for word in topic(" ".join(names)) if not word.isdigit()} - _ROLES
