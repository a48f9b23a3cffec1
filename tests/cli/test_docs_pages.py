"""``filesum docs -o`` loses nothing of the file that it writes to."""

import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from filesum.overview import earlier
from filesum.overview.formats import escape

from support import code, long

START, END = "<!-- filesum:start -->", "<!-- filesum:end -->"
WRITE = "docs", "--no-model", "-o", "map.md"


@pytest.fixture
def repo(repo):
    return repo.commit(
        {
            "pyproject.toml": "[project]\nname = 'shop'\n",
            "shop/__init__.py": '"""The shop."""\nfrom . import till\n',
            "shop/till.py": code("ring", doc="Ring up sales."),
            "shop/notes.py": '"""Keep notes."""\n',
            "shop/web/views.py": long("View"),
            "tests/test_till.py": long("test_it"),
        }
    )


@pytest.mark.parametrize(
    "text",
    [
        "# Mine\n\n| [Map](docs/map.md) | Made by `filesum docs`. |\n",
        "# Mine\n\nMade by `filesum docs`\n\nAnd by me.\n",
        "# Mine\n\n```\nMade by `filesum docs`: each long or documented module, with"
        " its main public names.\n```\n",
        '{"note": "Made by `filesum docs`"}',
        f"# Mine\n\n    {START}\n    example\n    {END}\n",
        f"# Mine\n\n\t{START}\n\t{END}\n",
        f"1. Add:\n\n   ```\n   {START}\n   {END}\n   ```\n",
        f"````md\n```\n{START}\n{END}\n```\n````\n",
        f"~~~\n{START}\n{END}\n",
        f"<pre>\n{START}\n{END}\n</pre>\n",
    ],
)
def test_a_page_that_only_speaks_of_maps_is_refused(repo, text):
    assert repo.write({"map.md": text}).run(*WRITE).exit_code == 2
    assert repo.read("map.md") == text


@pytest.mark.parametrize(
    "example",
    [
        f"    {START}\n    {END}\n",
        f"- Add:\n\n  ~~~\n  {START}\n  {END}\n  ~~~\n",
        f"> ```\n> {START}\n> {END}\n> ```\n",
        f"End it with `the {END}`.\n",
    ],
)
def test_markers_in_code_are_passed_over_for_the_real_ones(repo, example):
    before, after = f"# Mine\n\n{example}\nText.\n\n{START}", f"{END}\n\n{example}"
    assert repo.write({"map.md": f"{before}\n{after}"}).run(*WRITE).exit_code == 0
    text = repo.read("map.md")
    assert text.startswith(f"{before}\n## shop\n")
    assert text.endswith(after)
    assert repo.run(*WRITE, "--check").exit_code == 0


def test_the_end_marker_is_found_after_a_very_deep_folder(repo):
    repo.write({"map.md": f"{START}\n{END}\n", "a/" * 120 + "m.py": '"""Deep."""'})
    assert repo.run(*WRITE).exit_code == 0
    assert repo.run(*WRITE, "--check").exit_code == 0


def test_markers_indented_within_a_list_are_real(repo):
    repo.write({"map.md": f"1.  The map:\n\n    {START}\n    {END}\n"}).run(*WRITE)
    assert "Ring up sales." in repo.read("map.md")
    assert repo.run(*WRITE, "--check").exit_code == 0


@pytest.mark.parametrize("layout", ["1", "2"])
@pytest.mark.parametrize("kind", ["markdown", "llms"])
@pytest.mark.parametrize(
    ("after", "added"),
    [
        ("", "Ask Precious first.\n\n"),
        ("# shop\n", "\n> Precious words.\n"),
        ("names.\n", "\n## Precious\n"),
        ("## Start here\n", "\nPrecious prose.\n"),
        ("`ring`\n", "    - Precious: mind the rounding\n"),
        ("`ring`\n", "- [Precious](design.md): The design.\n"),
        ("`ring`\n", "- [Precious](https://example.invalid/)\n"),
        ("`ring`\n", "- [Precious reading](shop/till.py): Start with it.\n"),
        ("`ring`\n", "<!-- Precious -->\n"),
        ("`ring`", " (Precious)"),
        ("Keep notes.", " Precious, do not touch."),
    ],
)
def test_what_a_person_added_to_a_map_is_never_lost(repo, layout, kind, after, added):
    repo.run(*WRITE, "--format", kind, "--layout", layout)
    text = repo.read("map.md").replace(after, after + added, 1)
    result = repo.write({"map.md": text}).run(*WRITE, "--format", kind)
    assert result.exit_code == 2
    assert "would lose" in result.output
    assert repo.read("map.md") == text
    assert repo.run(*WRITE, "--format", kind, "--check").exit_code == 1


@pytest.mark.parametrize("gap", ["*(no docstring)*", "*Holds views*"])
def test_a_gap_filled_by_hand_is_never_lost(repo, gap):
    repo.run(*WRITE)
    text = repo.read("map.md").replace(gap, "Precious pages.", 1)
    assert "would lose" in repo.write({"map.md": text}).run(*WRITE).output
    assert repo.read("map.md") == text


def test_a_docstring_that_was_removed_leaves_the_map(repo):
    repo.run(*WRITE)
    assert repo.write({"shop/till.py": long("ring")}).run(*WRITE).exit_code == 0
    assert "Ring up sales." not in repo.read("map.md")


def test_a_key_added_to_a_json_map_is_never_lost(repo):
    repo.run(*WRITE, "--format", "json")
    data = json.loads(repo.read("map.md"))
    data["modules"][0]["owner"] = "me"
    result = repo.write({"map.md": json.dumps(data)}).run(*WRITE, "--format", "json")
    assert (result.exit_code, '"owner"' in result.output) == (2, True)


@pytest.mark.parametrize("kind", ["markdown", "llms", "json"])
def test_a_map_is_rewritten_however_the_code_changed(repo, kind):
    odd = {
        "pyproject.toml": "[project]\nname='a_b'\ndescription='Sell *it*.'\n"
        "scripts={'go+'='shop.till:ring'}",
        "libs/x/pyproject.toml": "[project]\nname='x'\ndescription='The x.'",
        "libs/x/my (old) run.py": '"""Use [a] <b> · `c`."""\nprint(1)\n',
        "libs/x/v1.2/a.b.py": f'"""Say {END} (2 modules)"""\n',
        "shop/bad.py": "def",
    }
    repo.commit(odd).run(*WRITE, "--format", kind, "--all")
    repo.git("rm", "-rq", "shop", "libs", "tests", "pyproject.toml")
    result = repo.write({"new.py": '"""New."""'}).run(*WRITE, "--format", kind)
    assert result.exit_code == 0, result.output
    assert "till" not in repo.read("map.md")


@pytest.mark.parametrize("kind", ["markdown", "json"])
def test_a_merge_conflict_is_settled_by_writing_the_map_again(repo, kind):
    write = *WRITE, "--format", kind
    repo.run(*write)
    repo.commit().git("branch", "other")
    for branch in "other", "main":
        repo.git("checkout", "-q", branch)
        repo.write({f"shop/p_{branch}.py": '"""New."""'}).run(*write)
        repo.commit()
    repo.call("git", "merge", "other")
    assert "<<<<<<<" in repo.read("map.md")
    assert repo.run(*write).exit_code == 0
    assert "<<<<<<<" not in repo.read("map.md")


@settings(derandomize=True, max_examples=200, database=None, deadline=None)
@given(st.text("ab .:·`*()[]<>\\_#&é\n", min_size=1), st.sampled_from(["", " · `a`"]))
def test_no_summary_is_taken_for_a_persons_addition(summary, names):
    head = (
        "# t\n\nMade by `filesum docs` (layout 2): every module, with its main public "
    )
    line = f"- [a.py](a.py): {escape(summary)}x{names}"
    assert earlier.addition(f"{head}names.\n\n{line}\n", "") is None


@pytest.mark.parametrize("kind", ["fifo", "hard link", "loop"])
def test_a_file_that_replacing_would_break_is_refused(repo, kind):
    path = repo / "map.md"
    if kind == "fifo":
        os.mkfifo(path)
    elif kind == "loop":
        path.symlink_to("map.md")
    else:
        path.hardlink_to(repo.write({"other.md": f"{START}\n{END}\n"}) / "other.md")
    before = path.lstat()
    result = repo.run(*WRITE)
    assert (result.exit_code, "map.md" in result.output) == (2, True)
    assert path.lstat().st_ino == before.st_ino
    assert repo.run(*WRITE, "--check").exit_code in (1, 2)


def test_check_shows_the_difference(repo):
    repo.run(*WRITE)
    repo.write({"shop/notes.py": '"""Lose notes."""\n'})
    lines = repo.run(*WRITE, "--check").stdout.splitlines()
    assert [line for line in lines[2:] if line[0] in "+-"] == [
        "-  - [notes.py](shop/notes.py): Keep notes.",
        "+  - [notes.py](shop/notes.py): Lose notes.",
    ]


def test_a_hook_sees_no_untracked_file(repo, monkeypatch):
    repo.run(*WRITE)
    scratch = ["scratch.py", "shop/web/__init__.py"]
    repo.commit().write(dict.fromkeys(scratch, long("f")))
    repo.write({"shop/pyproject.toml": "[project]\nname = 'trial'"})
    assert repo.run(*WRITE, "--check").exit_code == 1
    assert repo.run(*WRITE, "--check", "--tracked").exit_code == 0
    monkeypatch.setenv("PRE_COMMIT", "1")
    assert repo.run(*WRITE, "--check").exit_code == 0
    repo.git("add", "scratch.py")
    assert repo.run(*WRITE, "--check").exit_code == 1


def test_a_sparse_checkout_neither_fails_a_map_nor_thins_it(repo):
    repo.run(*WRITE)
    text = repo.commit().read("map.md")
    repo.git("sparse-checkout", "set", "tests")
    assert repo.run(*WRITE, "--check").exit_code == 0
    assert "full checkout" in repo.run(*WRITE).output
    assert repo.read("map.md") == text


def test_a_printed_map_holds_no_command_to_a_ci_runner(repo):
    project = "[project]\nname = 'sub'\ndescription = '::error::No'\n"
    repo.commit({"sub/pyproject.toml": project, "sub/s.py": code("a", doc="##[x]No.")})
    assert "\n::" not in repo.run("docs", "--no-model").stdout
    printed = repo.run("docs", "--no-model", "--format", "json").stdout
    assert "##[" not in printed
    assert "##[x]No." in [each["summary"] for each in json.loads(printed)["modules"]]


def test_the_list_of_folders_cuts_a_summary_that_has_no_spaces(repo):
    repo.write({f"pay/m{n}.py": "" for n in range(80)})
    repo.write({"pay/__init__.py": code(doc="請求" * 50)})
    assert f"[pay/](pay): {'請求' * 39}請…" in repo.run("docs", "--no-model").stdout
