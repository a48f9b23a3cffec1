"""What holds the project together: its layers, and its docs."""

import re
from dataclasses import fields

import pytest

from filesum import cli, rules
from filesum.config import Config
from filesum.model.settings import ModelSettings
from filesum.module import analyse
from filesum.training.recipe import TrainingSettings

from support import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), *ROOT.glob("filesum/**/*.md")]
LAYERS = ["cli", "commands", "training", "model"]
# These stand between the commands and the model, and import no torch themselves.
ABOVE_THE_MODEL = {"suggesting", "writing", "review", "mismatches"}


def layer(name):
    part = [*name.split("."), ""][1]
    if part in ABOVE_THE_MODEL:
        return LAYERS.index("model") - 0.5
    return LAYERS.index(part) if part in LAYERS else len(LAYERS)


def test_imports_run_one_way_and_torch_stays_in_its_layers():
    for path in ROOT.glob("filesum/**/[!_]*.py"):
        own = layer(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for name in analyse(path.read_bytes()).imports:
            if name.startswith("filesum."):
                assert layer(name) >= own, (path, name)
            if name.partition(".")[0] in ("torch", "transformers"):
                assert path.parent.name in ("model", "training"), (path, name)


@pytest.mark.parametrize("name", cli.COMMANDS)
def test_every_command_and_flag_is_in_the_docs(name):
    text = (ROOT / "docs/commands.md").read_text()
    section = text.split(f"\n## {name}\n")[1].partition("\n## ")[0]
    flags = {p.opts[0] for p in cli.main.get_command(None, name).params}
    assert set(re.findall(r"^\| `(--[\w-]+)", section, re.MULTILINE)) == flags - {
        "paths",
        "sources",
    }


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("settings", [each.name.replace("_", "-") for each in fields(Config)[1:]]),
        ("rules", [*rules.CODES, *rules.CODES.values()]),
        (
            "training",
            [f.name for f in fields(ModelSettings) + fields(TrainingSettings)],
        ),
    ],
)
def test_every_setting_and_rule_is_in_the_docs(page, names):
    text = (ROOT / f"docs/{page}.md").read_text()
    assert [name for name in names if f"`{name}`" not in text] == []


def test_links_in_the_docs_lead_somewhere():
    for page in PAGES:
        for link in re.findall(r"\]\((?!https:)([^)#]+)", page.read_text()):
            assert (page.parent / link).exists(), (page, link)
