"""The manual agrees with the product, and the scripts pin what it depends on."""

import re
import shlex
import tomllib

import click
import pytest
from markdown_it import MarkdownIt

from filesum.cli import main

from support import ROOT

MANUAL = sorted(ROOT.glob("docs/*.md"))
PAGES = [
    *ROOT.glob("*.md"),
    *MANUAL,
    *ROOT.glob("benchmarks/*.md"),
    *ROOT.glob("filesum/**/*.md"),
]
EXAMPLE = {"sh": r"^filesum (.*)", "console": r"^\$ filesum (.*)"}


def text(page):
    return page.read_text(encoding="utf-8")


def commands(group=main, above=""):
    """Yield each command that can be run, under a name such as "cache clean"."""
    for name in group.list_commands(None):
        command = group.get_command(None, name)
        if isinstance(command, click.Group):
            yield from commands(command, f"{above}{name} ")
        else:
            yield above + name, command


COMMANDS = dict(commands())


def options(name):
    command = COMMANDS.get(name)
    assert command, f"filesum has no command {name}"
    return [each for each in command.params if each.param_type_name == "option"]


def anchors(page):
    tokens = MarkdownIt().parse(text(page))
    return {
        re.sub(r"[^\w -]", "", tokens[index + 1].content.lower()).replace(" ", "-")
        for index, token in enumerate(tokens)
        if token.type == "heading_open"
    }


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_and_flag_is_in_the_docs(name):
    heading = f"\n## filesum {name}\n"
    [page] = [text(page) for page in MANUAL if heading in text(page)]
    section = page.split(heading)[1].partition("\n## ")[0]
    listed = set(re.findall(r"^\| `(--[\w-]+)", section, re.MULTILINE))
    if not listed:  # One flag needs no table, if an example shows it.
        listed = set(re.findall(rf"^filesum {name} (--[\w-]+)", section, re.MULTILINE))
    assert listed == {max(each.opts, key=len) for each in options(name)}


def test_examples_use_only_commands_and_flags_that_exist():
    examples = [
        shlex.split(line, comments=True)
        for page in PAGES
        for token in MarkdownIt().parse(text(page))
        if token.info in EXAMPLE
        for line in re.findall(EXAMPLE[token.info], token.content, re.MULTILINE)
    ]
    assert examples
    for name, *words in examples:
        if name not in COMMANDS and words:
            name = f"{name} {words.pop(0)}"
        known = {
            flag for each in options(name) for flag in each.opts + each.secondary_opts
        }
        used = {word.partition("=")[0] for word in words if word.startswith("-")}
        assert used <= known, (name, words)


def test_the_finding_in_the_readme_is_what_check_prints(repo):
    repo.commit({"throttle.py": (ROOT / "examples/throttle.py").read_bytes()})
    printed = repo.run("check").output
    assert f"$ filesum check\n{printed}$ " in text(ROOT / "README.md")


def test_links_to_a_heading_find_it():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#([^)]+)", text(page)):
            assert anchor in anchors(page.parent / path if path else page), page


def test_the_readme_lists_every_page():
    readme = text(ROOT / "README.md")
    assert [page.name for page in MANUAL if f"](docs/{page.name})" not in readme] == []


def test_every_direct_dependency_is_pinned():
    project = tomllib.loads(text(ROOT / "pyproject.toml"))["project"]
    groups = [project["dependencies"], *project["optional-dependencies"].values()]
    needed = {re.match(r"[\w.-]+", each)[0] for group in groups for each in group}
    pinned = re.findall(r"^([\w.-]+)==", text(ROOT / "constraints.txt"), re.MULTILINE)
    assert needed - {"filesum", *pinned} == set()
