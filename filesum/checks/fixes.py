"""Rewrite the lost references whose successors are known."""

from collections.abc import Sequence

from filesum.checks.subject import Alarm
from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.project import loading
from filesum.project.cache import digest


def fixed(alarms: Sequence[Alarm]) -> tuple[bytes, bytes]:
    """Return one file's bytes, before and after its alarms' edits. Write nothing."""
    subject = alarms[0].subject
    old = loading.read(subject.file.path)
    if digest(old) != subject.module.content:
        raise RefusedError("changed while it was being checked; run the check again")
    if not (spans := sorted({span for alarm in alarms for span in alarm.edits})):
        return old, old
    return old, language_of(subject.file.path).rewrite_spans(old, spans)
