"""FS008: a docstring cites a flag or a subcommand that its script's parser has lost.

A script's docstring is its manual, and is often its `--help` too. The parser must have
declared the option while the docstring cited it, with argparse, optparse, click, typer
or absl. The script is the docstring's own file, or the one that the command line names.

    '''Copy the photos. Pass --dry-run to see what would be copied.'''

If the option was renamed and kept its `help` or `dest`, `filesum check --fix` writes
the new name. Otherwise, edit the sentence.
"""

import re
from collections.abc import Iterable

from filesum.checks import resolving
from filesum.checks.inquiry import Inquiry, Loss, Origin
from filesum.checks.resolving import PACKAGE
from filesum.checks.timeline import Change, Timeline, above, code_of
from filesum.languages import PYTHON
from filesum.languages.python import options
from filesum.languages.python.references import COMMAND, IMPORT, RUN, Reference

_IMPORTS_AT_MOST = 40


def holds(reference: Reference, inquiry: Inquiry) -> bool:
    """Say whether the script, or a module that it imports, may take the option."""
    timeline, option = inquiry.timeline, reference.text
    if not (script := _script(reference, inquiry)):
        return True
    if reference.kind == COMMAND and not options.has_parser(timeline.text(script)):
        return True
    inquiry.watch(script, options.word(option))
    if options.may_take(timeline.text(script), option):
        return True
    return _spelt_in(_imported(script, timeline), option, inquiry)


def loss(reference: Reference, origin: Origin, inquiry: Inquiry) -> Loss | None:
    """Find the last version of the script that declared the option."""
    timeline, option = inquiry.timeline, reference.text
    script = _script(reference, inquiry)
    imported = _imported(script, timeline)
    paths = [script, *(p for p in imported if options.has_parser(timeline.text(p)))]
    if script == inquiry.path and origin.path != script:
        paths.append(origin.path)

    def declares(blob: str) -> bool:
        data = timeline.blob(blob)
        is_likely = options.may_declare(data, option)
        return is_likely and option in options.declared(code_of("", data))

    changes = filter(
        None, (timeline.last(path, origin.age, declares) for path in paths)
    )
    if not (change := min(changes, default=None)):
        return None
    path = change.path if change.path in timeline.now.files else script
    inquiry.watch(path, options.word(option))
    code = timeline.text(path)
    # The declaration may have moved to a module that is imported less directly.
    further = (far for near in imported for far in _imported(near, timeline))
    if options.may_take(code, option) or _spelt_in(further, option, inquiry):
        return None
    if PYTHON.holds_tests(code, path):
        return None  # Its parser was a fixture.
    if became := _renamed(option, change, path, timeline):
        inquiry.watch(path, options.word(became))
    said = f"is now {became}" if became else f"is gone from the parser of {path}"
    broken_in = timeline.commit_id(change.age)
    # A file that declares nothing any more may be run by a parser anywhere.
    is_shared = not options.declared(code) or b"DEFINE_" in timeline.blob(change.old)
    unless = [options.word(option), options.spelling(option)] if is_shared else []
    return Loss("lost-option", option, said, became, [change.path], broken_in, unless)


def _spelt_in(paths: Iterable[str], option: str, inquiry: Inquiry) -> bool:
    """Say whether one of the files declares the option, or has it in a table."""
    for path in paths:
        if options.may_declare(inquiry.timeline.data(path), option):
            code = inquiry.timeline.text(path)
            if option in options.declared(code) or re.search(
                options.spelling(option), code
            ):
                return inquiry.watch(path, options.word(option))
    return False


def _script(reference: Reference, inquiry: Inquiry) -> str:
    """Return the file that the option is given to, or "" if it is none of ours."""
    program, tree = reference.program, inquiry.timeline.now
    if not program:
        return inquiry.path
    if program.endswith((".py", ".pyw")):
        found = tree.ending(program.lstrip("./"))
        if inquiry.path.rpartition("/")[2] == program.rpartition("/")[2] and (
            "/" not in program or not found
        ):
            return inquiry.path
        near = [path for base, path in found if base in above(inquiry.path)]
        return max(near, key=len, default="")
    for place in resolving.places(Reference(RUN, program), [], tree):
        path = place.path.replace(PACKAGE, "/__main__.py")
        if not place.rest and path.endswith(".py") and path in tree.files:
            return path
    return ""


def _imported(script: str, timeline: Timeline) -> list[str]:
    """Return the repository's modules that a script imports, where a parser may be."""
    module, found = resolving.record(timeline.data(script)), {}
    for target in module.imports if module else []:
        name, folders = target.lstrip("."), above(script)
        if dots := len(target) - len(name):
            start = "".join(folders[dots - 1 : dots]).replace("/", ".")
            name = f"{start}.{name}".lstrip(".")
        for place in resolving.places(Reference(IMPORT, name), [], timeline.now):
            if place.path.endswith(".py") and len(place.rest) < 2:
                found[place.path] = True
                break
    return [path for path in found if path != script][:_IMPORTS_AT_MOST]


def _renamed(option: str, change: Change, path: str, timeline: Timeline) -> str:
    """Return the one option that came as this went, with its help or its `dest`."""
    before = options.declared(code_of(path, timeline.blob(change.old)))
    after = options.declared(code_of(path, timeline.after(change.age, path)))
    found = [
        name
        for name, traits in after.items()
        if name not in before
        and traits & before[option]
        and name.startswith("--") == option.startswith("--")
        and name.startswith("--no") == option.startswith("--no")
    ]
    is_current = len(found) == 1 and found[0] in options.declared(timeline.text(path))
    return found[0] if is_current else ""
