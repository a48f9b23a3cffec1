"""Which files are taken, and which settings hold for them."""

import pytest

from support import Folder, code, long

CLOSED = [
    "build",
    "dist",
    ".tox",
    "node_modules",
    "a/site-packages",
    "a/_vendor",
    "a/migrations",
]


def paths(folder, *arguments):
    return [path for path, _ in folder.findings(*arguments)]


@pytest.mark.parametrize("has_git", [True, False])
def test_foreign_folders_are_never_entered(folder, has_git):
    folder.write({f"{name}/m.py": long("f") for name in [*CLOSED, "py311", "tests"]})
    folder.write({"py311/pyvenv.cfg": ""})
    if has_git:
        folder.init().commit()
    assert paths(folder) == ["tests/m.py"]
    assert paths(folder, *(f"{name}/m.py" for name in CLOSED)) == []


def test_tracked_and_new_files_count_but_ignored_and_deleted_ones_do_not(repo):
    repo.commit({"old.py": long("f"), "gone.py": long("f"), ".gitignore": "local*"})
    repo.write({"new é.py": long("f"), "local.py": long("f")})
    (repo / "gone.py").unlink()
    assert paths(repo) == ["new é.py", "old.py"]


def test_a_submodule_is_left_to_itself(repo, tmp_path):
    other = Folder(tmp_path / "other").init().commit({"m.py": long("f")})
    repo.git("-c", "protocol.file.allow=always", "submodule", "add", other.path, "sub")
    assert paths(repo) == []
    assert paths(Folder(repo / "sub")) == ["m.py"]


def test_a_newer_index_format_is_read(repo):
    repo.commit({"m.py": long("f")}).git("update-index", "--index-version", "4")
    assert paths(repo) == ["m.py"]


def test_the_nearest_settings_hold_and_flags_win(repo):
    repo.write(
        {
            "pyproject.toml": "[tool.filesum]\nmin-lines = 3",
            "a/m.py": code("f"),
            "a/pyproject.toml": "[project]\nname = 'a'",
            "b/m.py": code("f"),
            "b/pyproject.toml": "[tool.filesum]\nmin-lines = 4",
        }
    )
    assert paths(repo) == ["a/m.py"]
    assert paths(repo, "--min-lines", 1) == ["a/m.py", "b/m.py"]


@pytest.mark.parametrize("pattern", ["gen", "a/gen/", "*_pb.py", "**/gen/*.py"])
def test_exclude_holds_for_named_files_too(repo, pattern):
    repo.write({"a/gen/x_pb.py": long("f"), "a/generic.py": long("f")})
    repo.write({"pyproject.toml": f"[tool.filesum]\nexclude = ['{pattern}']"})
    assert paths(repo) == paths(repo, "a/gen/x_pb.py", "a/generic.py")
    assert paths(repo) == ["a/generic.py"]


def test_the_list_of_closed_folders_can_be_changed(repo):
    repo.write({"build/m.py": long("f"), "old/m.py": long("f")})
    repo.write({"pyproject.toml": "[tool.filesum]\nskip-folders = ['old']"})
    assert paths(repo) == ["build/m.py"]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("min_lines = 3", "unknown key, 'min_lines'"),
        ("min-lines = '3'", "whole number"),
        ("exclude = 'a'", "list of patterns"),
        ("select = ['nope']", "list of rules"),
        ("format = 2", "upgrade filesum"),
        ("min-lines = ", "not valid TOML"),
    ],
)
def test_wrong_settings_are_an_error(repo, line, said):
    repo.write({"m.py": "", "pyproject.toml": f"[tool.filesum]\n{line}"})
    result = repo.run("check")
    assert result.exit_code == 2
    assert said in result.stderr


@pytest.mark.parametrize(
    ("pattern", "left_out"),
    [
        ("a/*.py", ["a/m.py"]),
        ("a/*", ["a/b/m.py", "a/m.py"]),
        ("a/**/m.py", ["a/b/m.py", "a/m.py"]),
        ("./m.py", ["m.py"]),
        ("/b", []),
        ("a\\b", ["a/b/m.py"]),
        ("!x.py", ["!x.py"]),
        ("#x.py", ["#x.py"]),
    ],
)
def test_what_a_pattern_excludes(folder, pattern, left_out):
    names = ["!x.py", "#x.py", "a/b/m.py", "a/m.py", "m.py"]
    folder.write(dict.fromkeys(names, long("f")))
    folder.write({"pyproject.toml": f"[tool.filesum]\nexclude = ['{pattern}']"})
    assert paths(folder) == [name for name in names if name not in left_out]
