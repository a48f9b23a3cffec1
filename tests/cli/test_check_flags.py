"""The flags of ``filesum check`` that choose, count and print."""

import json
import os
import re
import subprocess
import sys

import pytest

import filesum

from support import Folder, code, long

MISPLACED = 'f"""Read {x}."""\nx = 1\n'
DOCUMENTED = long("f", doc="Read the feeds.")


@pytest.fixture
def mixed(repo):
    return repo.write({"a.py": long("f"), "b.py": MISPLACED, "old/c.py": long("f")})


@pytest.mark.parametrize(
    ("flags", "left"),
    [
        (["--select", "FS002"], ["b.py"]),
        (["--select", "FS002,missing"], ["a.py", "b.py", "old/c.py"]),
        (["--ignore", "misplaced"], ["a.py", "old/c.py"]),
        (["--exclude", "old", "--exclude", "b.py"], ["a.py"]),
        (["--extend-exclude", "old"], ["a.py", "b.py"]),
        (["--config", "ci/strict.toml"], ["b.py"]),
    ],
)
def test_flags_choose_rules_and_files(mixed, flags, left):
    mixed.write({"ci/strict.toml": "min-lines = 500\n"})
    assert [path for path, _ in mixed.findings(*flags)] == left


def test_the_api_takes_the_same_choices(mixed):
    report = filesum.check(mixed.path, ignore=["FS001"])
    assert [finding.rule for finding in report.findings] == ["misplaced"]


def test_accept_keeps_the_entries_of_rules_that_are_not_selected(mixed):
    mixed.run("accept", "--select", "misplaced")
    assert [rule for _, rule in mixed.findings()] == ["missing", "missing"]
    mixed.run("accept", "--select", "missing")
    assert mixed.findings() == []


def test_statistics_count_by_rule(mixed):
    result = mixed.run("check", "--statistics")
    assert result.stdout == "2  FS001  missing\n1  FS002  misplaced\n"
    assert result.exit_code == 1
    whole = json.loads(
        mixed.run("check", "--statistics", "--output-format=json").stdout
    )
    assert [row["count"] for row in whole["statistics"]] == [2, 1]
    assert whole["coverage"] == {"documented": 0, "total": 2, "percent": 0}


@pytest.fixture
def two_of_three(repo):
    return repo.write(
        {"a.py": DOCUMENTED, "b.py": DOCUMENTED, "c.py": long("f")}
        | {"short.py": code("f"), "made.py": "# @generated\n" + long("f")}
        | {"waived.py": "# noqa: D100\n" + long("f")}
    )


@pytest.mark.parametrize(("least", "status"), [("66.6", 0), ("66.7", 1), ("0", 0)])
@pytest.mark.parametrize("more", [[], ["--exit-zero"], ["--ignore=missing"]])
def test_fail_under_decides_for_missing_docstrings(two_of_three, least, status, more):
    result = two_of_three.run("check", "--fail-under", least, *more)
    assert "Coverage: 66.6% (2 of 3)" in result.stderr
    assert result.exit_code == status


def test_other_findings_fail_whatever_the_coverage(two_of_three):
    two_of_three.write({"d.py": MISPLACED})
    assert two_of_three.run("check", "--fail-under=50").exit_code == 1


def test_accepting_does_not_raise_the_coverage(two_of_three):
    two_of_three.run("accept")
    assert two_of_three.run("check", "--fail-under=100").exit_code == 1


def test_files_that_are_let_off_do_not_count(two_of_three):
    two_of_three.write({"filesum.toml": 'per-file-ignores = { "c.py" = ["FS001"] }'})
    assert filesum.check(two_of_three.path).coverage.percent == 100


def test_the_setting_does_not_judge_a_hooks_few_files(two_of_three):
    two_of_three.write({"filesum.toml": "fail-under = 70"}).run("accept")
    assert two_of_three.run("check").exit_code == 1
    assert two_of_three.run("check", "c.py").exit_code == 0


def test_an_output_file_takes_the_findings(mixed):
    result = mixed.run("check", "--output-format=gitlab", "-o", "out/quality.json")
    assert (result.exit_code, result.stdout) == (1, "")
    assert len(json.loads(mixed.read("out/quality.json"))) == 3


def test_an_output_file_is_never_source(mixed):
    assert mixed.run("check", "-o", "a.py").exit_code == 2
    assert mixed.read("a.py") == long("f")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["check"], 1),
        (["check", "--exit-zero"], 0),
        (["check", "--exit-zero", "--output-format=sarif"], 0),
        (["accept"], 0),
    ],
)
def test_a_closed_pipe_leaves_the_exit_status(mixed, arguments, status):
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-m", "filesum", *arguments]
    done = subprocess.run(command, cwd=mixed.path, stdout=writer, stderr=writer)
    os.close(writer)
    assert done.returncode == status


@pytest.mark.parametrize(
    "names",
    [
        ["app/{{cookiecutter.name}}/main.py"],
        ["app/fixtures/[id].py", "app/template.py"],
        [f"app/cases/{kind}/bad{n}.py" for kind in "ab" for n in range(9)],
    ],
)
@pytest.mark.parametrize("settings", ["filesum.toml", "app/filesum.toml"])
def test_the_hint_on_templates_can_be_pasted(repo, names, settings):
    repo.write(dict.fromkeys(names, "{% if x %}") | {"app/a.py": "", settings: ""})
    result = Folder(repo / "app").run("check")
    assert result.exit_code == 2
    [line] = re.findall(r"`(exclude = .*?)`", result.stderr)
    result = repo.write({settings: line}).run("check")
    assert (result.exit_code, result.stderr[:15]) == (0, "Checked 1 file:")


def test_summarize_follows_per_file_ignores_and_hints_at_exclude(repo):
    settings = "[per-file-ignores]\ntests = ['missing']\n"
    repo.commit({"filesum.toml": settings, "tests/a.py": long("a"), "t.py": "{% x %}"})
    printed = repo.run("summarize").output
    assert "skipped tests/a.py: `per-file-ignores`" in printed
    assert 'exclude = ["./t.py"]' in printed


def test_selecting_only_the_models_rule_says_that_it_needs_the_model(repo):
    assert "add --semantic" in repo.run("check", "--select", "FS005").stderr
    assert "--semantic" not in repo.run("check", "--select", "all").stderr


def test_a_name_in_suggestions_is_no_command_to_a_ci_runner(repo):
    repo.write({"##[error]a.py": b"\xff"})
    done = repo.run("summarize", "--suggest", "--output-format=json", "##[error]a.py")
    assert "##[" not in done.stdout
    assert json.loads(done.stdout)["errors"][0]["path"] == "##[error]a.py"
