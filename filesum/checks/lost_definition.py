"""FS009: a docstring cites a definition that another module has lost.

The class, function or method was in the repository while the docstring cited it, and
has since been renamed, moved or removed. Nobody noticed, because that change touched
another file. A module that still imports the name still has it.

    '''Send invoices. The totals come from `shop.billing.compute_total`.'''

If the function was renamed or moved, `filesum check --fix` writes its new name.
Otherwise, edit the sentence.
"""

import re
from difflib import SequenceMatcher

from filesum.checks import resolving
from filesum.checks.inquiry import Inquiry, Loss, Origin
from filesum.checks.resolving import Place
from filesum.checks.timeline import Change, Timeline, above, code_of
from filesum.languages.python.references import NAME, Reference
from filesum.sentences import words

_SAME_BODY = 0.7
_COMPARED_AT_MOST = 20


def holds(reference: Reference, inquiry: Inquiry) -> bool:
    """Say whether a bare name is used in the file, or defined near it."""
    timeline, name = inquiry.timeline, reference.text
    used = re.search(rf"\.{re.escape(name)}\b", timeline.text(inquiry.path))
    if used or name in inquiry.module.defined or name in inquiry.module.imported:
        return inquiry.watch(inquiry.path, name)
    for path in timeline.nearby(above(inquiry.path)[0], timeline.now):
        if name in timeline.names(path):
            return inquiry.watch(path, name)
    return False


def loss(reference: Reference, origin: Origin, inquiry: Inquiry) -> Loss | None:
    """Find the module nearby that had a bare name when it was cited, or in HEAD."""
    timeline, name = inquiry.timeline, reference.text
    for path in timeline.nearby(above(inquiry.path)[0], timeline.ever):
        versions = timeline.versions(path, origin.age)
        blobs = {change.old for change in versions[:1] + versions[-1:]} - {""}
        if path in (inquiry.path, origin.path) or not any(
            name in timeline.old_names(blob) for blob in blobs
        ):
            continue
        if change := _last_defined(path, origin.age, [name], timeline):
            return loss_from(Place("", path, "", [name]), change, inquiry)
    return None


def member_loss(reference: Reference, origin: Origin, inquiry: Inquiry) -> Loss | None:
    """Find what `Class.method` has lost, which is cited without its module."""
    timeline, names = inquiry.timeline, reference.text.split(".")[:2]
    if not names[0][0].isupper() or names[0].isupper():
        return None
    nearby = timeline.nearby(above(inquiry.path)[0], timeline.now)
    if not (homes := [path for path in nearby if names[0] in timeline.names(path)]):
        bare = Reference(NAME, names[0])
        is_lost = len(words(names[0])) > 1 and not holds(bare, inquiry)
        return loss(bare, origin, inquiry) if is_lost else None
    for path in homes:
        inquiry.watch(path, names[0])
        inquiry.watch(path, names[1])
    if any(re.search(rf"\b{names[1]}\b", timeline.text(path)) for path in homes):
        return None
    for path in homes:
        if change := _last_defined(path, origin.age, names, timeline):
            return loss_from(Place("", path, "", names), change, inquiry)
    return None


def is_in(place: Place, inquiry: Inquiry) -> bool:
    """Say whether a module that exists may still have the rest of a dotted name."""
    timeline, (name, *members) = inquiry.timeline, place.rest
    data = timeline.data(place.path)
    if not resolving.may_offer(data, name):
        return False
    if name.encode() not in data and place.path.endswith(resolving.PACKAGE):
        return False  # A star or a hook may give it. `loss_from` allows for those.
    inquiry.watch(place.path, name)
    if not members or name not in timeline.names(place.path):
        return True
    return members[0] in timeline.text(place.path) and inquiry.watch(
        place.path, members[0]
    )


def loss_from(place: Place, change: Change, inquiry: Inquiry) -> Loss | None:
    """Say what became of a definition that was last there before ``change``."""
    timeline, names = inquiry.timeline, place.rest[:1]
    data = timeline.data(place.path)
    is_offered = bool(data) and resolving.may_offer(data, names[0])
    if is_offered and place.rest[1:]:
        names = place.rest[:2]
    name = names[-1]
    inquiry.watch(place.path, name)
    # Inherited, starred or cited bare, it may be defined anywhere at all.
    anywhere = [name, _bound(name)] if is_offered or not place.module else []
    lost = ".".join(filter(None, [place.module, *names]))
    home, new = _fate(change, names, timeline)
    became = ""
    if home and place.module:
        is_here = home == place.path or resolving.offers(data, [*names[:-1], new][0])
        module = (
            place.module
            if is_here
            else resolving.dotted(home, place.base, timeline.now)
        )
        became = ".".join([module, *names[:-1], new]) if module else ""
    elif home:
        became = ".".join([*names[:-1], new])
    if home:
        inquiry.watch(home, new)
    if became == lost:
        return None
    said = (
        f"is now {became or f'{new} in {home}'}"
        if home
        else f"is gone from {change.path}"
    )
    broken_in = timeline.commit_id(change.age)
    return Loss(
        "lost-definition", lost, said, became, [change.path], broken_in, anywhere
    )


def _bound(name: str) -> str:
    word = re.escape(name)
    return (
        rf"^[ \t]*(?:(?:(?:async +)?def|class|cp?def.*) +{word}\b"
        rf"|(?:self\.)?{word} *[:=]|(?:from|import) .*\b{word}\b|{word},?$)"
        rf"|\.{word}\("
    )


def _last_defined(
    path: str, since: int, names: list[str], timeline: Timeline
) -> Change | None:
    return timeline.last(
        path, since, lambda blob: resolving.defines(timeline.blob(blob), names)
    )


def _fate(change: Change, names: list[str], timeline: Timeline) -> tuple[str, str]:
    """Return the file that has the definition now, and its name there."""
    path, since = change.path, change.age + 1
    while end := _last_defined(path, since, names, timeline):
        if resolving.defines(timeline.data(path), names):
            return path, names[-1]
        before = timeline.blob(end.old)
        path, since = timeline.heir(end) if timeline.deletes(end) else path, end.age
        after = timeline.after(end.age, path)
        if not resolving.defines(after, names):
            if not (new := _renamed(names, before, after)):
                return _moved(names, before, timeline)
            names = [*names[:-1], new]
    if resolving.defines(timeline.data(path), names):
        return path, names[-1]
    return _moved(names, None, timeline)


def _moved(
    names: list[str], before: bytes | None, timeline: Timeline
) -> tuple[str, str]:
    """Find the one module that defines the name now, with much the same body."""
    head = rf"^(?:(?:async +)?def +|class +)?{re.escape(names[0])} *[(:=\[]"
    homes = [
        path
        for path in timeline.holder(names[0], head)[:_COMPARED_AT_MOST]
        if path.endswith(".py")
        and resolving.defines(data := timeline.data(path), names)
        and (
            before is None
            or _alike(_body(before, names[-1]), _body(data, names[-1])) > 0.4
        )
    ]
    return (homes[0], names[-1]) if len(homes) == 1 else ("", "")


def _renamed(names: list[str], before: bytes, after: bytes) -> str:
    """Return the one new definition whose body is that of the old."""
    old, new = resolving.record(before), resolving.record(after)
    if not old or not new:
        return ""
    had, has = (
        m.methods.get(names[0], []) if names[1:] else m.top_level for m in (old, new)
    )
    body = _body(before, names[-1])
    scores = {
        name: _alike(body, _body(after, name))
        for name in sorted({*has} - {*had})[:_COMPARED_AT_MOST]
    }
    first, second = [*sorted(scores.values(), reverse=True), 0.0, 0.0][:2]
    is_clear = first >= _SAME_BODY and first > second
    return max(scores, key=scores.__getitem__) if is_clear else ""


def _body(data: bytes, name: str) -> list[str]:
    """Return the tokens of a definition, without its own name."""
    word, code = re.escape(name), code_of("", data)
    head = re.search(
        rf"(?m)^([ \t]*)(?:(?:async +)?def|class) +{word}\b|^(){word} *[:=]", code
    )
    if not head:
        return []
    end = re.compile(rf"(?m)^[ \t]{{,{len(head[1] or '')}}}[\w@]").search(
        code, head.end()
    )
    tokens = re.findall(r"\w+|\S", code[head.end() : end.start() if end else None])
    return [token for token in tokens[:400] if token != name]


def _alike(one: list[str], other: list[str]) -> float:
    return SequenceMatcher(None, one, other, autojunk=False).ratio() if one else 0.0
