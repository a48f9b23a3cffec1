"""FS002: a string that was meant as the module docstring is not one."""

from filesum.checks.subject import Alarm, Subject


def judge(subject: Subject) -> Alarm | None:
    """Apply the rule."""
    if subject.module.skip or not (how := subject.module.misplaced):
        return None
    return subject.alarm(
        "misplaced",
        f"Misplaced docstring: this string {how}, so Python ignores it. "
        f"Make it a plain string at the top, or run {subject.advice('accept')}",
    )
