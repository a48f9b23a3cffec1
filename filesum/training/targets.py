"""Reshape an author's first sentence into the line that filesum should write."""

import re

from filesum.model.phrasing import is_whole, repeats

# A line length of 88, less the quotes.
_LONGEST = 82
_SUBJECT = (
    r"(?:this|the)\s+(?:\S+\s+)?(?:python\s+)?"
    r"(?:(?:sub-?)?(?:module|package)|file|script|library)\s+"
)
_HOLDS = (
    r"(?:contain(?:s|ing)|provid(?:es|ing)|defin(?:es|ing)|implement(?:s|ing)"
    r"|hold(?:s|ing)|includes|houses|offers|has|consists of)\s+"
)
_PREAMBLE = re.compile(
    rf"(?:{_SUBJECT}|module\s+(?:that\s+|which\s+)?)?{_HOLDS}"
    rf"|this is\s+|{_SUBJECT}(?=[a-z]+[^i]s\s)",
    re.IGNORECASE,
)
_CLAUSE = re.compile(
    r", (?:which|including|such as|e\.g|i\.e|with|and)\b| \(| -+ | — |; |: "
)
_EMPTY = re.compile(
    r"(?:the |a )?(?:module (?:for|of) (?:the )?\S+|\S+ (?:module|package|file))\.$"
    r"|.*\b(?:todo|fixme|internal use only|do not (?:edit|use)|auto-?generated|https?:)"
    r"|(?:this|these|here|we|i|it|note|see|usage)\b",
    re.IGNORECASE,
)


def reshape(sentence: str) -> str | None:
    """Return one good line, or None when the sentence cannot become one."""
    text = " ".join(sentence.split())
    if preamble := _PREAMBLE.match(text):
        text = text[preamble.end() :]
    text = re.sub(r"\s+([.,;:)])(?=\s|$)", r"\1", text).rstrip(".:!, ")
    if len(text) >= _LONGEST:
        cuts = [m.start() for m in _CLAUSE.finditer(text) if 25 < m.start() < _LONGEST]
        if not cuts:
            return None
        text = text[: cuts[-1]]
    if re.match(r"[a-z]+\b(?![._])", text):
        text = text[0].upper() + text[1:]
    text += "."
    plain = text.isascii() and not set(text) & set('"\\')
    good = plain and is_whole(text) and not repeats(text) and not _EMPTY.match(text)
    return text if good else None
