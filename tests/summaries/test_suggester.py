"""What the model is shown of a file's folder, and what is done with its answer."""

import json
import shutil

import pytest

import filesum
from filesum.model.choice import Suggestion
from filesum.model.summarizer import Summarizer

from support import code, long

INVOICES = long("parse_invoice", "Invoice")
PACKAGE = {
    ".gitignore": "scratch.py\nlocal/\n",
    "shop/__init__.py": "",
    "shop/store_ticket.py": code("store_ticket", doc="Store each ticket record."),
    "shop/parse_invoice.py": code("parse_invoice"),
    "shop/api/__init__.py": "",
    "shop/api/deep.py": "x = 1\n",
    "shop/data/plain.py": "x = 1\n",
    "shop/scratch.py": code("f", doc="Ignored."),
    "shop/local/__init__.py": "",
    "shop/old.py": code("f", doc="Excluded."),
    "shop/vendored/__init__.py": "",
}


@pytest.fixture
def shop(repo, trained, tmp_path):
    def with_input_version(version):
        model = shutil.copytree(trained, tmp_path / "model")
        settings = json.loads((model / "settings.json").read_text())
        settings["model"]["input_version"] = version
        (model / "settings.json").write_text(json.dumps(settings))
        config = f"[tool.filesum]\nmodel = '{model}'\nexclude = ['old.py', 'vendored']"
        return repo.commit(PACKAGE | {"pyproject.toml": config})

    return with_input_version


@pytest.fixture
def shown(monkeypatch):
    sources, suggest = {}, Summarizer.suggest

    def spy(self, requests, *rest):
        sources.update({each.source.path: each.source for each in requests})
        return suggest(self, requests, *rest)

    monkeypatch.setattr(Summarizer, "suggest", spy)
    return sources


def test_a_named_empty_package_gets_a_line_from_its_modules(shop, shown):
    repo = shop(2)
    assert repo.run("summarize").stdout == ""
    assert repo.findings("--min-lines", 0, "shop/__init__.py") == []
    result = repo.run("summarize", "shop/__init__.py")
    line = result.stdout.removeprefix("wrote shop/__init__.py: ").strip()
    assert repo.read("shop/__init__.py") == f'"""{line}"""\n'
    source = shown["shop/__init__.py"]
    assert source.modules == ("api", "parse_invoice", "store_ticket")
    assert source.neighbours == (("store_ticket.py", "Store each ticket record."),)


def test_min_lines_reaches_packages_but_no_other_empty_file(shop):
    repo = shop(2).write({"empty.py": "", "bare/__init__.py": ""})
    said = repo.run("summarize", "--min-lines", 0).stdout
    assert "wrote shop/api/__init__.py" in said
    assert "skipped empty.py: no code" in said
    assert "skipped bare/__init__.py: no code" in said


def test_a_hook_that_passes_an_empty_package_does_not_ask_for_a_line(shop, monkeypatch):
    repo = shop(2)
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert repo.run("summarize", "shop/__init__.py").stdout == ""


def test_a_checkpoint_that_cannot_see_modules_needs_code(shop, shown):
    repo = shop(1).write({"shop/api/__init__.py": code("parse_invoice")})
    said = repo.run("summarize", "shop/__init__.py", "shop/api/__init__.py").stdout
    assert "skipped shop/__init__.py: no code" in said
    assert "wrote shop/api/__init__.py" in said
    assert shown["shop/api/__init__.py"].modules == ()


def test_the_map_shows_the_model_a_packages_modules_too(shop, shown):
    shop(2).write({"shop/api/__init__.py": INVOICES}).run("docs")
    assert shown["shop/api/__init__.py"].modules == ("deep",)


def test_the_threshold_is_held_against_the_line_that_is_written(shop, monkeypatch):
    answer = Suggestion(("Parse bills.", "Guess wildly."), 0.9, (0.9, 0.1))
    monkeypatch.setattr(Summarizer, "suggest", lambda _, r, *rest: [answer] * len(r))
    repo = shop(1).write({"a.py": INVOICES, "b.py": INVOICES})
    assert repo.run("summarize", "--min-confidence", 0.5).stdout == (
        "wrote a.py: Parse bills.\n"
        "skipped b.py: confidence 0.100 is below --min-confidence 0.5; "
        "best guess: Guess wildly.\n"
    )


def test_progress_moves_within_a_batch(repo, trained):
    class Steps(filesum.Observer):
        def progress(self, label, done, total):
            steps.append((label, done, total))

    steps = []
    repo.write({f"m{n}.py": long(f"parse_{n}") for n in range(6)})
    filesum.summarize(repo.path, model=trained, observer=Steps())
    done = [done for label, done, _ in steps if label == "Summarizing"]
    assert done == sorted(done)
    assert {0, 3, 6} <= set(done)
    assert steps[-1] == ("Summarizing", 6, 6)
