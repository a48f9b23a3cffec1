"""Show how two copies differ, as the hunks of a unified diff."""

from difflib import SequenceMatcher
from pathlib import Path
from textwrap import dedent

from filesum.errors import RefusedError
from filesum.languages import language_of
from filesum.project.loading import read

Span = tuple[Path, int, int]
_MAX_LINES = 5000  # difflib is quadratic at worst.


def differences(first: Span, second: Span) -> list[str]:
    """Return hunks, numbered as the files are. Depth of nesting is no change."""
    try:
        old, new = _lines(*first), _lines(*second)
    except RefusedError as error:
        return [f"(not shown: {error})"]
    if max(len(old), len(new)) > _MAX_LINES:
        return [f"(not shown: over {_MAX_LINES:,} lines)"]
    found = []
    for hunk in SequenceMatcher(None, old, new).get_grouped_opcodes(2):
        (_, a, _, b, _), (_, _, a_end, _, b_end) = hunk[0], hunk[-1]
        found.append(f"@@ -{first[1] + a},{a_end - a} +{second[1] + b},{b_end - b} @@")
        for change, i, i_end, j, j_end in hunk:
            if change == "equal":
                found += [f" {line}" for line in old[i:i_end]]
            else:
                found += [f"-{line}" for line in old[i:i_end]]
                found += [f"+{line}" for line in new[j:j_end]]
    return found


def _lines(path: Path, line: int, end_line: int) -> list[str]:
    lines = language_of(path).decode(read(path)).split("\n")[line - 1 : end_line]
    return dedent("\n".join(lines)).expandtabs(4).split("\n")
