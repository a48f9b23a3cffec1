"""Put each reference of a docstring to its rule, and make alarms of the losses."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from types import ModuleType

from filesum.checks.inquiry import Inquiry, Loss, Origin
from filesum.checks.subject import Alarm, Subject
from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.languages.python import references
from filesum.languages.python.references import Mention, Reference
from filesum.project import loading

Edit = tuple[int, int, str]


def _rule(reference: Reference) -> ModuleType:
    from filesum.checks import lost_definition, lost_module, lost_option, lost_path

    return {
        references.PATH: lost_path,
        references.NAME: lost_definition,
        references.FLAG: lost_option,
        references.COMMAND: lost_option,
    }.get(reference.kind, lost_module)


def holds(reference: Reference, inquiry: Inquiry) -> bool:
    """Say whether the reference may lead somewhere now. No history is read."""
    return bool(_rule(reference).holds(reference, inquiry))


def loss(reference: Reference, origin: Origin, inquiry: Inquiry) -> Loss | None:
    """Return what history says of a reference that leads nowhere."""
    found: Loss | None = _rule(reference).loss(reference, origin, inquiry)
    return found


def stands(loss: Loss, inquiry: Inquiry) -> bool:
    """Say whether no code elsewhere in the repository may explain the reference."""
    return not loss.unless or not inquiry.timeline.holder(*loss.unless)


def judge(subject: Subject) -> Iterator[Alarm]:
    """Yield an alarm for each thing that is lost, where it is first cited."""
    if not (past := subject.past):
        return
    docstring = subject.module.docstring or ""
    mentions = references.mentions(docstring)
    lost = {key: Loss(**fields) for key, fields in past.losses.items()}
    edits = _edits(docstring, mentions, lost)
    groups: dict[tuple[str, str], list[Mention]] = {}
    for mention in mentions:
        loss = lost.get(mention.reference.key)
        # What the file itself has lost is `dangling`.
        if loss and loss.lost.rpartition(".")[2] not in past.lost:
            groups.setdefault((loss.rule, loss.lost), []).append(mention)
    for (rule, text), group in groups.items():
        loss = lost[group[0].reference.key]
        when = f"since {loss.broken_in[:8]}" if loss.broken_in else "not committed yet"
        message = (
            f"{rule.capitalize().replace('-', ' ')}: {text} {loss.said} ({when}). "
            f"Edit the docstring, or run {subject.advice('accept')}"
        )
        alarm = subject.alarm(rule, message, [text])
        line, column = _position(subject, group[0].spans[0])
        yield replace(
            alarm,
            finding=replace(alarm.finding, line=line, column=column),
            edits=tuple(sorted({edit for each in group for edit in edits[each]})),
            causes=tuple(loss.causes),
            broken_in=loss.broken_in,
        )


def _position(subject: Subject, span: tuple[int, int]) -> tuple[int, int]:
    """Return where a span of the docstring is in the file, or where that begins."""
    docstring, (first, column) = subject.module.docstring or "", subject.module.position
    text, path = docstring[slice(*span)], subject.file.path
    with suppress(RefusedError, ValueError):
        lines = language_of(path).decode(loading.read(path)).split("\n")
        source, at = "\n".join(lines[first - 1 :]), -1
        for _ in range(docstring.count(text, 0, span[1])):
            at = source.index(text, at + 1)
        return first + source.count("\n", 0, at), at - source.rfind("\n", 0, at)
    return first, column


def _edits(
    docstring: str, mentions: list[Mention], lost: Mapping[str, Loss]
) -> dict[Mention, list[Edit]]:
    """Return each mention's edits. Names that share a `from` must agree on it."""
    wanted = {m: _rewritten(docstring, m, lost.get(m.reference.key)) for m in mentions}
    texts: dict[tuple[int, int], set[str]] = {}
    for mention, new in wanted.items():
        if mention.spans[1:] or mention.reference.key in lost:
            for span, text in zip(mention.spans, new, strict=True):
                texts.setdefault(span, set()).add(text)
    return {
        mention: [
            edit
            for (start, end), text in zip(mention.spans, new, strict=True)
            if text != docstring[start:end]
            for edit in [(start, end, text), *_underlines(docstring, start, end, text)]
        ]
        if all(len(texts.get(span, ())) == 1 for span in mention.spans)
        else []
        for mention, new in wanted.items()
    }


def _rewritten(docstring: str, mention: Mention, loss: Loss | None) -> list[str]:
    old = [docstring[start:end] for start, end in mention.spans]
    if not loss or not re.fullmatch(r"[\w./-]+", loss.became):
        return old
    new = loss.became + mention.reference.text[len(loss.lost) :]
    if len(old) == 1:
        return [new]
    source, _, name = new.rpartition(".")
    # The rest of the example goes by the imported name, so a person must rename that.
    is_used = name != old[1] and len(re.findall(rf"\b{old[1]}\b", docstring)) > 1
    return old if is_used or not source else [source, name]


def _underlines(docstring: str, start: int, end: int, text: str) -> Iterator[Edit]:
    """Keep the rules round a reST title as long as the title."""
    if docstring[start - 1 : start].strip("\n"):
        return
    below = re.compile(r"\n(([=~^*#+-])\2+)$", re.MULTILINE).match(docstring, end)
    if below and end - start <= len(below[1]) < len(text):
        yield *below.span(1), below[2] * len(text)
        if docstring.endswith(below[1] + "\n", 0, start):
            yield start - 1 - len(below[1]), start - 1, below[2] * len(text)
