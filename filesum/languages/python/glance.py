"""Find definitions by their look, where parsing every file would cost too much."""

import re
from collections.abc import Sequence


def declarations(code: str) -> list[str]:
    """Return the heads of the top-level definitions and imports."""
    return re.findall(r"(?m)^(?:class|def|async def|from|import) (.{0,200})", code)


def top_names(code: str) -> list[str]:
    """Return the names of the top-level definitions."""
    return re.findall(r"(?m)^(?:class|def|async def) (\w+)", code)


def may_define(data: bytes, names: Sequence[str]) -> set[bytes]:
    """Return the lines that look like definitions of the names."""
    word = b"|".join(re.escape(name.encode()) for name in names)
    if not word.isascii():  # The encoding is unknown, so any change may matter.
        return {data}
    defines = rb"[ \t]*+(?:(?:async +)?def|class|type) +(?:%b)\b" % word
    assigns = rb"[ \t]{,4}+(?:%b) *[:=,]" % word  # Deeper, it is inside a function.
    return set(re.findall(rb"[\r\n](?:%b|%b)[^\r\n]*" % (defines, assigns), data))
