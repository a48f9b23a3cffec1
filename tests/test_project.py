"""The docs name every setting and rule, and their links lead somewhere."""

import re
from dataclasses import fields

import pytest

from filesum import rules
from filesum.model.settings import ModelSettings
from filesum.project.config import Config
from filesum.training.recipe import TrainingSettings

from support import ROOT

PAGES = [
    *ROOT.glob("*.md"),
    *ROOT.glob("docs/*.md"),
    *ROOT.glob("benchmarks/*.md"),
    *ROOT.glob("filesum/**/*.md"),
]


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
