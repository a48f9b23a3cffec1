"""Read a script's flags and subcommands at a glance, in any version of Python."""

import re
from functools import lru_cache

_COMMENT = re.compile(r"(?m)^[ \t]*+#.*")
_SPELT = re.compile(
    r"(?:add_argument|[oO]ption)\(\s*+(?:(?:\.\.\.|None|True|False),\s*+)?"
    r"""((?:["']-[^"'\n]*+["']\s*+,?\s*+)++)"""
)
_ABSL = re.compile(r"""DEFINE_\w++\(\s*+["']([\w-]++)["']""")
_TYPER = re.compile(
    r"(?<!\w)(\w++) *+:(?:[^=\n]{,80}= *+| *+Annotated\[[^=]{,80})"
    r"""typer\.Option\((?![^()]{,80}["']--)"""
)
_NAMED = re.compile(
    r"""(?:add_parser|\.command|\.group)\(\s*+(?:name *= *)?["']([\w-]++)["']"""
)
_DECORATED = re.compile(
    r"""@\w++\.(?:command|group)\b(?!\(\s*+(?:name *= *)?["'])"""
    r"(?s:.{,2000}?)\bdef +(\w++)"
)
_DESCRIBED = re.compile(r"""\b(help|dest) *= *(?:_\()?\s*\w?["']++([^"'\n]++)""")
# These make flags out of names, so that no string spells a flag out.
_DERIVES = re.compile(
    r"\b(?:typer|tyro|fire|draccus|absl|simple_parsing|jsonargparse|cyclopts|tap|defopt"
    r"|HfArgumentParser|pyrallis|BaseSettings)\b"
    r"""|DEFINE_|["']--(?:\{|%|["'])"""
)
_TAKES_ANY = re.compile(r"\b(?:docopt|getopt|ignore_unknown_options)\b")
_HAS_PARSER = re.compile(r"\b(?:argparse|click|typer|add_parser|add_argument)\b")


@lru_cache(32)
def declared(code: str) -> dict[str, set[str]]:
    """Return each flag and subcommand, with the help and `dest` that identify it."""
    code = _COMMENT.sub("", code)
    patterns = [_SPELT, _ABSL, _NAMED, _DECORATED] + [_TYPER] * ("typer" in code)
    matches = [match for pattern in patterns for match in pattern.finditer(code)]
    matches.sort(key=lambda match: match.start())
    found = {}
    for at, match in enumerate(matches):
        end = matches[at + 1].start() if at + 1 < len(matches) else len(code)
        about = _DESCRIBED.findall(code, match.end(), min(end, match.end() + 400))
        for name in _spellings(match):
            dest = name.lstrip("-").replace("-", "_")
            said = {"dest": dest} | dict(about[::-1])
            found[name] = {f"{key}={text}" for key, text in said.items()}
    return found


def _spellings(match: re.Match[str]) -> list[str]:
    if match.re is _SPELT:
        return re.findall(r"--[\w-]+", match[1])
    name = match[1].replace("_", "-") if match.re in (_TYPER, _DECORATED) else match[1]
    return [name if match.re in (_NAMED, _DECORATED) else f"--{name}"]


def may_declare(data: bytes, option: str) -> bool:
    """Rule out most versions of a script without reading them closely."""
    name = option.removeprefix("--").encode()
    if option.startswith("--"):
        if option.encode() + b'"' in data or option.encode() + b"'" in data:
            return True
        signs = b"typer", b"DEFINE_"
    else:
        signs = b"add_parser", b"command"
    is_named = name in data or name.replace(b"-", b"_") in data
    return is_named and any(sign in data for sign in signs)


def may_take(code: str, option: str) -> bool:
    """Say whether the code could still accept a flag or a subcommand."""
    if option in declared(code):
        return True
    code = _COMMENT.sub("", code)
    name = re.sub("[-_]", "[-_]", re.sub(r"^--(?:no-)?", "", option))
    if not option.startswith("--"):
        spelt = rf"""["']{name}["']|@.*\s+def {name}(?:_c\w+)?\(|add_\w+\({name}\b"""
        return bool(re.search(spelt, code))
    negates = option.startswith("--no-") and "BooleanOptionalAction" in code
    derived = rf"""(?<![\w-]){name}(?:["']| *[:=,)])"""
    return bool(
        re.search(rf"""["'/]{re.escape(option)}(?![\w-])""", code)
        or (negates and f"--{option[5:]}" in code)
        or _TAKES_ANY.search(code)
        or (_DERIVES.search(code) and re.search(derived, code))
    )


def word(option: str) -> str:
    """Return a part of the option that every way of declaring it spells out."""
    return max(re.split("[-_]", option), key=len)


def spelling(option: str) -> str:
    """Return a pattern for the option as a string, or as absl gives it to everyone."""
    name = option.removeprefix("--")
    return rf"""["']{option}["']|DEFINE_\w+\(\s*["']{name}["']"""


def has_parser(code: str) -> bool:
    """Say whether the code looks like it reads a command line."""
    return bool(_HAS_PARSER.search(code))
