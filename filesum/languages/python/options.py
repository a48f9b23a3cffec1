"""Read a script's flags and subcommands at a glance, in any version of Python."""

import re

_COMMENT = re.compile(r"(?m)^[ \t]*+#.*")
_FLAGS = re.compile(
    r"""(?:add_argument|add_option|make_option|[oO]ption)\(\s*+(?:(?:\.\.\.|None|True|False),\s*+)?"""
    r"""((?:["']-[^"'\n]*+["']\s*+,?\s*+)++)"""
    r"""|\bDEFINE_\w++\(\s*+["'](\w++)["']"""
    r"""|(?<!\w)(\w++) *+:[^=\n]{,80}= *+typer\.Option\((?![^()]{,80}["']--)"""
    r"""|(?<!\w)(\w++) *+: *+Annotated\[[^=]{,80}typer\.Option\((?![^()]{,80}["']--)"""
)
_COMMANDS = re.compile(
    r"""(?:add_parser|\.command|\.group)\(\s*+(?:name *= *)?["']([\w-]++)["']"""
    r"""|@\w++\.(?:command|group)\b(?!\(\s*+(?:name *= *)?["'])"""
    r"""(?s:.{,2000}?)\bdef +(\w++)"""
)
_DESCRIBED = re.compile(r"""\b(help|dest) *= *(?:_\()?\s*\w?["']++([^"'\n]++)""")
# These make flags out of names, so that no string spells a flag out.
_DERIVES = re.compile(
    r"\b(?:typer|tyro|fire|draccus|absl|simple_parsing|jsonargparse|cyclopts|tap|defopt"
    r"|HfArgumentParser|pyrallis|BaseSettings)\b"
    r"""|["']--(?:\{|%|["'])"""
)
_TAKES_ANY = re.compile(
    r"\b(?:docopt|parse_known_args|getopt|ignore_unknown_options)\b"
)
_HAS_PARSER = re.compile(r"\b(?:argparse|click|typer|add_parser|add_argument)\b")


def declared(code: str) -> dict[str, set[str]]:
    """Return each flag and subcommand, with the help and `dest` that identify it."""
    code = _COMMENT.sub("", code)
    matches = sorted(
        [*_FLAGS.finditer(code), *_COMMANDS.finditer(code)], key=lambda m: m.start()
    )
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
    text = match[match.lastindex or 0]
    if match.re is _COMMANDS:
        return [text if match[1] else text.replace("_", "-")]
    if match[1]:
        return re.findall(r"--[\w-]+", text)
    return ["--" + (text if match[2] else text.replace("_", "-"))]


def may_take(code: str, option: str) -> bool:
    """Say whether the code could still accept a flag or a subcommand."""
    code = _COMMENT.sub("", code)
    name = re.sub("[-_]", "[-_]", re.sub(r"^--(?:no-)?", "", option))
    if not option.startswith("--"):
        return bool(
            re.search(
                rf"""["']{name}["']|\bdef {name}(?:_c\w+)?\(|\b{name}\.\w""", code
            )
        )
    negates = option.startswith("--no-") and "BooleanOptionalAction" in code
    return bool(
        re.search(rf"""["'/]{re.escape(option)}(?![\w-])""", code)
        or (negates and f"--{option[5:]}" in code)
        or _TAKES_ANY.search(code)
        or (
            _DERIVES.search(code)
            and re.search(rf"""(?<![\w-]){name}(?:["']| *[:=,)])""", code)
        )
    )


def has_parser(code: str) -> bool:
    """Say whether the code looks like it reads a command line."""
    return bool(_HAS_PARSER.search(code))
