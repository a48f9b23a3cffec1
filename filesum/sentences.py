"""Find the sentence in a docstring that sums it up, and split text into words."""

import re

LICENCE = re.compile(
    r"copyright|\(c\)\s*\d|©|\blicen[sc]ed (?:under|to)\b|\bspdx-|all rights reserved"
    r"|^\W*licen[sc]e\s*:|\b(?:mit|bsd|apache|gpl|public|this|the) licen[sc]e\b"
    r"|permission is hereby|free software|redistribution|\bwarrant(?:y|ies)\b"
    r"|under the terms|this (?:file|code) is part of",
    re.IGNORECASE | re.MULTILINE,
)
_RULE = re.compile(r"([=\-~^*#+_`'\"])\1{2,}")
_FIELD = re.compile(
    r"\.\. |!!! |>>>|:[\w -]+:(?:\s|$)|-\*-|\$Id"
    r"|@?(?:authors?|date|version|e-?mail|maintainer|file(?:name)?)\s*:|@author"
    r"|created (?:on|by)\b",
    re.IGNORECASE,
)
_BULLET = re.compile(r"[-*+] |\d+[.)] ")
_SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bet al)(?<!\bcf)(?<!\b[A-Z])(?<!\.\.)"
    r"[.!?](?=\s+[^a-z\s]|\s*$)"
)
_ROLE = re.compile(r"(?::[\w+-]+){1,2}:`([^`]+)`|\b[LCIB]\{([^{}]+)\}")
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+|[^\W\d_A-Za-z]+")
# Longer docstrings are cut here before any pattern runs over them.
_READ_AT_MOST = 4000

FILLER = frozenset(
    """a an the and or of for to in on with by from as at into via is are be it its
    this that these those which all some other various used use using module modules
    file files class classes function functions contains contain provides provide
    defines define implements implementation related py""".split()  # noqa: SIM905
)


def words(text: str) -> list[str]:
    """Split prose and identifiers alike into lower-case words."""
    return [word.lower() for word in _WORD.findall(text)]


def stem(word: str) -> str:
    """Make ``parser``, ``parsing`` and ``parses`` compare equal, roughly."""
    root = re.sub(r"(?:ations?|ions?|ing|ers?|ors?|ies|ed|es|[sey])$", "", word)
    return (root if len(root) >= 3 else word)[:6]


def topic(text: str) -> set[str]:
    """Return the stems of the words that carry meaning."""
    return {stem(word) for word in set(words(text)) if word not in FILLER}


def first_sentence(docstring: str) -> str:
    """Return the docstring's summary as plain text."""
    return plain(opening(docstring))


def opening(docstring: str) -> str:
    """Return the first sentence past any title, field list or licence text.

    A title is the answer only when no prose follows it.
    """
    title = ""
    for is_title, lines in _paragraphs(docstring[:_READ_AT_MOST]):
        text = " ".join(" ".join(lines).split())
        end = _SENTENCE_END.search(text)
        sentence = text[: end.end()] if end else text
        if LICENCE.search(sentence) or not any(map(str.isalpha, sentence)):
            continue
        is_name = re.fullmatch(r"\S+[._/]\w+", sentence)
        if not is_title and not is_name:
            return sentence
        if title and is_title:
            break  # What follows belongs to a section, not to the module.
        title = title or sentence
    return title


def plain(text: str) -> str:
    """Replace reST, epytext and markdown with the words that a reader would see."""

    def shown(role: re.Match[str]) -> str:
        target = re.sub(r"(?<=.)\s*<[^<>]*>$", "", role[1] or role[2])
        return target.rpartition(".")[2] if target[0] == "~" else target.lstrip("!.")

    text = re.sub(r"`([^`<>]+?)\s*<[^`<>]+>`__?", r"\1", _ROLE.sub(shown, text))
    text = re.sub(r"(?<![\w!])\[([^\[\]]+)\]\((?:http|\.)[^()\s]+\)", r"\1", text)
    text = re.sub(r"(`{1,2})([^`]+)\1(?:_\b)?", r"\2", text)
    return re.sub(r"\*\*(\w[^*]*)\*\*", r"\1", text).removesuffix(":").removesuffix(":")


def _paragraphs(docstring: str) -> list[tuple[bool, list[str]]]:
    """Group lines into paragraphs, each with whether it is a title."""
    found: list[tuple[bool, list[str]]] = []
    lines: list[str] = []
    skipping = False
    for line in [*map(str.strip, docstring.splitlines()), ""]:
        ruled = bool(_RULE.fullmatch(line))
        aside = bool(_FIELD.match(line) or LICENCE.search(line))
        if lines and (not line or ruled or aside or _BULLET.match(line)):
            found.append((ruled and len(lines) == 1, lines))
            lines = []
        if not line or ruled:
            skipping = False
        elif aside:
            skipping = True
            # "Parse feeds. Copyright 2020" still opens with a summary.
            if (end := _SENTENCE_END.search(line)) and not _FIELD.match(line):
                found.append((False, [line[: end.end()]]))
        elif line.startswith("# ") and not lines:
            found.append((True, [line[2:]]))
        elif not skipping:
            lines.append(line)
    return found
