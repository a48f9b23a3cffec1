"""What layout 2 adds to a map, and that a map in layout 1 stays as it is."""

import json
import re

import pytest

from support import ROOT, code, long

WRITE = "docs", "--no-model", "-o", "map.md"
STORED = ROOT / "tests/overview/first_layout.json"


def page(repo, *flags):
    return repo.run("docs", "--no-model", *flags).stdout


def test_all_lists_short_files_and_every_folder_has_a_line(repo):
    repo.write({"p/__init__.py": '"""The p."""', "p/a/__init__.py": "", "p/a/x.py": ""})
    repo.write({"p/b/c/y.py": code("f"), "p/b/z.py": "import p.b.c.y"})
    assert page(repo).endswith(
        "- **[p/](p/__init__.py)**: The p.\n"
        "  - **a/**: *Holds x*\n"
        "  - **b/**: *Holds c/, z*\n"
        "    - **c/**: *Holds y*\n"
    )
    assert page(repo, "--all").endswith(
        "  - **[a/](p/a/__init__.py)**: *Holds x*\n"
        "    - [x.py](p/a/x.py)\n"
        "  - **b/**: *Holds c/, z*\n"
        "    - [z.py](p/b/z.py)\n"
        "    - **c/**: *Holds y*\n"
        "      - [y.py](p/b/c/y.py): `f`\n"
    )
    assert "- [p/b/c/](p/b/c): *Holds y*" in page(repo, "--format=llms")
    folders = json.loads(page(repo, "--format=json"))["folders"]
    assert [(each["path"], each["modules"]) for each in folders] == [
        ("p", 5), ("p/a", 2), ("p/b", 2), ("p/b/c", 1),
    ]  # fmt: skip


@pytest.mark.parametrize("kind", ["markdown", "llms"])
def test_a_large_map_opens_with_one_screen_of_folders(repo, kind):
    repo.write({f"src/p/f{n}/g/m.py": '"""Do it."""' for n in range(60)})
    assert "## Folders" not in page(repo, "--format", kind)
    repo.write({f"src/p/core/m{n}.py": '"""Do it."""' for n in range(34)})
    repo.write({"src/p/core/__init__.py": '"""The heart."""', "tests/test_a.py": ""})
    text = page(repo, "--format", kind)
    title, *lines = filter(None, text.split("\n## ")[1].split("\n"))
    assert title == "Folders"
    assert 20 <= len(lines) <= 24
    assert "(src/p/core): The heart. (30+ modules)" in "\n".join(lines)
    assert "tests/" in lines[-1]
    assert all(f"src/p/f{n}/g/m.py" in text for n in range(60))
    small = page(repo, "--format", kind, "--max-tokens", 2000)
    assert "## Folders" in small
    assert "the list of folders" in page(repo, "--format", kind, "--max-tokens", 300)


@pytest.fixture
def old(repo):
    """A repository that is now read better, with the maps that 0.1.0 wrote of it."""
    return repo.commit(json.loads(STORED.read_text()))


@pytest.mark.parametrize("kind", ["markdown", "llms", "json"])
def test_an_upgrade_does_not_put_a_map_out_of_date(old, kind):
    write = "docs", "--no-model", "-o", f"map.{kind}", "--format", kind
    result = old.run(*write, "--check")
    assert result.exit_code == 0, result.output
    old.write({"apps/ns/desk/sell.py": long("f", doc="Sell more.")})
    assert old.run(*write, "--check").exit_code == 1
    assert "--layout 2" in old.run(*write).output
    assert "Sell more." in old.read(f"map.{kind}")
    assert "layout" not in old.read(f"map.{kind}")
    assert old.run(*write, "--layout", 2).exit_code == 0
    assert re.search(r"layout\W+2", old.read(f"map.{kind}"))
    assert old.run(*write, "--check").exit_code == 0


def test_a_map_of_a_later_layout_is_refused(repo):
    text = "# t\n\nMade by `filesum docs` (layout 3), in other words.\n"
    result = repo.write({"map.md": text}).run(*WRITE)
    assert (result.exit_code, "upgrade filesum" in result.output) == (2, True)


@pytest.mark.parametrize("kind", ["markdown", "llms", "json"])
def test_a_stored_map_of_layout_2_is_up_to_date(old, kind):
    """Once released, a change that fails this needs a new layout."""
    old.write(json.loads(STORED.with_name("second_layout.json").read_text()))
    result = old.run("docs", "--check", "-o", f"map.{kind}", "--format", kind)
    assert result.exit_code == 0, result.output
