"""FS002: a string that was meant as the module docstring is not one.

Python takes only a plain string that is the file's first statement. After the imports,
or as an f-string, it is ignored, and `help()` and documentation tools show nothing.

    import os
    '''Find the user's settings.'''

Move the string to the top. The words are yours, so filesum does not move them.
"""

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
