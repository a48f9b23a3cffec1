"""Where settings come from, how flags change them, and what linters say of length."""

# ruff: noqa: E501

import os
from contextlib import chdir

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pathspec import GitIgnoreSpec

from filesum.errors import FilesumError
from filesum.project.config import Configs
from filesum.project.discovery import discover
from filesum.project.patterns import Patterns

from support import ROOT, Folder, code, long


def paths(folder, *arguments):
    return [path for path, _ in folder.findings(*arguments)]


@pytest.mark.parametrize("head", ["", "\ufeff", "[tool.filesum]\r\n"])
def test_filesum_toml_needs_no_pyproject_and_wins_over_one(repo, head):
    repo.write({"a/m.py": code("f"), "filesum.toml": f"{head}min-lines = 3"})
    assert paths(repo) == ["a/m.py"]
    repo.write({"pyproject.toml": "[tool.filesum]\nmin-lines = 50"})
    assert paths(repo) == ["a/m.py"]
    repo.write({"a/pyproject.toml": "[tool.filesum]"})
    assert paths(repo) == []


def test_outside_git_filesum_toml_marks_the_project(folder):
    folder.write({"a/m.py": "", "filesum.toml": ""})
    assert [file.relative for file in discover([folder / "a"])] == ["a/m.py"]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("min-lines =", "not valid TOML"),
        ("nope = 1", "unknown key"),
        ("fail-under = 101", "percentage"),
        ("per-file-ignores = ['a']", "a table"),
        ("per-file-ignores = {a = 'missing'}", "list of rules"),
        ("per-file-ignores = {a = ['nope']}", "list of rules"),
    ],
)
def test_a_wrong_filesum_toml_is_named(repo, text, said):
    result = repo.write({"m.py": "", "filesum.toml": text}).run("check")
    assert result.exit_code == 2
    assert said in result.stderr
    assert "filesum.toml" in result.stderr


def test_a_given_file_holds_everywhere_and_from_the_working_folder(repo):
    repo.write(dict.fromkeys(["a/m.py", "a/x_pb.py", "b/m.py"], code("f")))
    repo.write({"a/filesum.toml": "broken ["})
    repo.write({"ci/lint.toml": "min-lines = 3\nexclude = ['b/m.py', '*_pb.py']"})
    assert paths(repo, "--config", "ci/lint.toml") == ["a/m.py"]
    found = paths(Folder(repo / "ci"), "--config", "lint.toml", "..")
    assert [os.path.relpath(repo / "ci" / path, repo.path) for path in found] == [
        "a/m.py",
        "b/m.py",
    ]


@pytest.mark.parametrize(
    ("pattern", "left"),
    [
        ("tests", ["m.py"]),
        ("tests/*", ["m.py"]),
        ("tests/**/*.py", ["m.py"]),
        ("m.py", ["tests/deep/t.py"]),
        ("!tests/**", ["tests/deep/t.py"]),
    ],
)
def test_rules_can_be_left_out_by_file(repo, pattern, left):
    repo.write({"m.py": long("f"), "tests/deep/t.py": long("f")})
    repo.write({"filesum.toml": f"[per-file-ignores]\n'{pattern}' = ['FS001']"})
    with chdir(repo.path):
        assert [f.relative for f in discover([]) if "missing" in f.rules] == left
        assert all("stale" in file.rules for file in discover([]))


def test_select_replaces_the_selection_and_ignore_adds_to_it(repo):
    repo.write({"filesum.toml": "select = ['FS001', 'FS002']\nignore = ['missing']"})
    assert Configs(select=["missing"]).of(repo.path).rules == {"missing"}
    assert Configs(ignore=["stale"]).of(repo.path).rules == {"misplaced"}
    assert Configs(ignore=["FS002"], select=()).of(repo.path).rules == set()


def test_exclude_replaces_and_extend_exclude_adds_both_from_here(repo):
    repo.write(dict.fromkeys(["s/a/m.py", "s/b/m.py", "s/c/m.py"], long("f")))
    repo.write({"filesum.toml": "exclude = ['s/a']"})
    inner = Folder(repo / "s")
    assert paths(inner, "--exclude", "b/m.py,c") == ["a/m.py"]
    assert paths(inner, "--extend-exclude", "b/m.py") == ["c/m.py"]
    assert paths(inner, "--extend-exclude", repo / "s/b") == ["c/m.py"]


def test_a_bare_model_name_stays_one_unless_a_folder_has_it(repo):
    repo.write({"filesum.toml": "model = 'small'"})
    assert Configs().of(repo.path).model == "small"
    (repo / "small").mkdir()
    assert Configs().of(repo.path).model == str(repo / "small")
    with chdir(repo.path):
        assert Configs(model="small").of(repo.path).model == str(repo / "small")
        assert Configs(model="./gone").of(repo.path).model == str(repo / "gone")


def test_a_settings_file_that_is_a_fifo_is_not_waited_for(repo):
    for name in ("pyproject.toml", "setup.cfg", "ruff.toml"):
        os.mkfifo(repo / name)
    assert Configs().of(repo.path).line_length == 79
    os.mkfifo(repo / "filesum.toml")
    with pytest.raises(FilesumError, match="not a file of settings"):
        Configs().of(repo.path)


BLACK = {"pyproject.toml": "[tool.black]\nline-length = 100"}
EXTEND = {"pyproject.toml": "[tool.ruff]\nextend = 'lint/base.toml'"}
DOC = "[lint.pycodestyle]\nmax-doc-length = 60"


@pytest.mark.parametrize(
    ("files", "length"),
    [
        (BLACK, 100),
        (EXTEND | {"lint/base.toml": "line-length = 48"}, 48),
        (EXTEND | {"lint/base.toml": "extend = '../ruff/a.toml'", "ruff/a.toml": DOC}, 60),
        (EXTEND | {"lint/base.toml": "extend = '../lint/base.toml'"}, 79),
        (EXTEND, 79),
        ({"ruff.toml": "extend = 'a.toml'\nline-length = 90", "a.toml": "line-length = 48"}, 90),
        ({"sub/ruff.toml": "extend = '../x/pyproject.toml'", "x/pyproject.toml": "[tool.ruff]\nline-length = 95"}, 95),
        ({".ruff.toml": f"line-length = 120\n{DOC}"}, 60),
        ({"ruff.toml": "[pycodestyle]\nmax-doc-length = 61"}, 61),
        (BLACK | {"setup.cfg": "[flake8]\nmax-line-length = 100\nmax-doc-length = 50"}, 50),
        (BLACK | {".flake8": "\ufeff[flake8]\r\nmax_doc_length: 72  # PEP 8\r\n"}, 72),
        (BLACK | {"tox.ini": "[a]\nb = 100%\n[pycodestyle]\nmax-doc-length=72"}, 72),
        (BLACK | {"setup.cfg": "[flake8]\nmax-doc-length = 200"}, 100),
        (BLACK | {"setup.cfg": "max-doc-length = 50"}, 100),
        ({"setup.cfg": "[flake8]\nmax-doc-length = 50", "sub/ruff.toml": "line-length = 99"}, 50),
        ({"ruff.toml": DOC, "filesum.toml": "line-length = 70"}, 70),
    ],
)  # fmt: skip
def test_the_line_length_pleases_every_linter(repo, files, length):
    assert Configs().of(repo.write(files) / "sub").line_length == length


PIECES = ["a", "b", "ab", "*", "?", "**", "[ab]", "[!a]", "/", ".", " "]


@given(
    st.lists(st.sampled_from(PIECES), min_size=1, max_size=4).map("".join),
    st.lists(st.sampled_from(["a", "b", "ab", "a.b", "a b"]), min_size=1, max_size=3),
)
def test_the_shortcut_past_pathspec_misses_no_match(glob, parts):
    spec = GitIgnoreSpec.from_lines([f"/a{glob}".rstrip("/"), f"{glob}b"])
    above = ["/".join(parts[: end + 1]) for end in range(len(parts))]
    patterns = Patterns([f"/a{glob}", f"{glob}b"], ROOT, "exclude")
    if not glob.startswith("./"):
        assert patterns.match(ROOT.joinpath(*parts)) == any(map(spec.match_file, above))
