"""``filesum check`` and ``filesum accept``, as users run them."""

import json
import re

import pytest

from support import code, long

BASELINE = ".filesum-baseline.jsonl"


def test_exit_status_tells_clean_from_findings_from_errors(repo):
    assert repo.run("check").exit_code == 0
    assert repo.write({"m.py": code("f", lines=99)}).run("check").exit_code == 0
    result = repo.write({"m.py": long("f")}).run("check")
    assert result.exit_code == 1
    assert re.fullmatch(r"m.py:1:1: FS001 .*`filesum summarize m.py`\n", result.stdout)
    assert repo.run("check", "--exit-zero").exit_code == 0
    result = repo.write({"bad.py": "def"}).run("check", "--exit-zero")
    assert result.exit_code == 2
    assert "FS001" in result.stdout
    assert re.search(r"bad.py: error: syntax error.*Python 3\.", result.stderr)
    assert repo.run("check", "absent.py").exit_code == 2


@pytest.mark.parametrize(
    ("top", "rules"),
    [
        ('""" """\n', ["missing"]),
        ('import os\n"""Read the feeds."""\n', ["misplaced"]),
        ('f"""Read {x}."""\n', ["misplaced"]),
        ("# noqa: D100\n", []),
        ("import os  # noqa: E401, D104\n", []),
        ("# filesum: ignore[missing]\n", []),
        ("# filesum: ignore[stale, FS001]\n", []),
        ("# filesum: ignore[stale]\n", ["missing"]),
        ("x = '# filesum: ignore[missing]'\n", ["missing"]),
        ("# @generated\n", []),
        ("print(__doc__)\n", []),
    ],
)
def test_rules_and_the_comments_that_turn_them_off(repo, top, rules):
    repo.write({"m.py": top + long("f")})
    assert [rule for _, rule in repo.findings()] == rules


@pytest.mark.parametrize("line", ["select = ['misplaced']", "ignore = ['FS001']"])
def test_select_and_ignore(repo, line):
    repo.write({"a.py": long("f"), "b.py": 'f"""Read {x}."""\nx = 1'})
    repo.write({"pyproject.toml": f"[tool.filesum]\n{line}"})
    assert repo.findings() == [("b.py", "misplaced")]


def test_a_hostile_name_stays_text(repo):
    repo.write({"a,b\n::error::\x1b[2J%.py": long("f")})
    (line,) = repo.run("check", "--output-format", "github").stdout.splitlines()
    assert line.startswith(
        r"::error file=a%2Cb%0A%3A%3Aerror%3A%3A\x1b[2J%25.py,"
        "line=1,col=1,title=FS001::"
    )
    (line,) = repo.run("check").stdout.splitlines()
    assert line.isprintable()


def test_a_file_over_the_limit_is_refused(repo):
    result = repo.write({"big.py": "x = 1\n" * 400_000}).run("check")
    assert result.exit_code == 2
    assert "size limit of 2 MiB" in result.stderr


def test_accept_adopts_old_findings_but_not_new_ones(repo):
    repo.write({"b/m.py": long("f"), "a.py": long("f")}).run("accept")
    assert [json.loads(line) for line in repo.read(BASELINE).splitlines()] == [
        {"format": 1},
        {"path": "a.py", "rule": "missing"},
        {"path": "b/m.py", "rule": "missing"},
    ]
    assert repo.write({"c.py": long("f")}).findings() == [("c.py", "missing")]


def test_accept_on_some_files_keeps_the_entries_of_others(repo):
    repo.write({name: long("f") for name in ("a.py", "b.py", "d/c.py")}).run("accept")
    (repo / "b.py").unlink()
    repo.write({"a.py": long("f", doc="Done."), "d/c.py": "def"})
    repo.run("accept", "a.py", "d")
    assert re.findall(r"[\w/]+\.py", repo.read(BASELINE)) == ["b.py", "d/c.py"]


def test_two_branches_of_the_baseline_merge(repo):
    repo.write({f"{name}.py": long("f") for name in "bcd"}).run("accept")
    repo.commit().git("switch", "-c", "topic")
    repo.write({"a.py": long("f")}).run("accept")
    repo.commit().git("switch", "main")
    repo.write({"e.py": long("f")}).run("accept")
    repo.commit().git("merge", "--no-edit", "topic")
    assert repo.findings() == []


def test_a_baseline_saved_on_windows_still_holds(repo):
    repo.write({"a.py": long("f")}).run("accept")
    repo.write({BASELINE: "\ufeff" + repo.read(BASELINE).replace("\n", "\r\n")})
    assert repo.findings() == []


@pytest.mark.parametrize(
    ("text", "said"), [("<<<<<<< HEAD\n", "line 1"), ('{"format": 2}', "Upgrade")]
)
def test_a_baseline_that_cannot_be_read_is_not_overwritten(repo, text, said):
    repo.write({"a.py": long("f"), BASELINE: text})
    for command in ("check", "accept"):
        result = repo.run(command)
        assert result.exit_code == 2
        assert said in result.stderr
    assert repo.read(BASELINE) == text
