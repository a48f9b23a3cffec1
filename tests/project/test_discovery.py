"""Which files are taken, and which settings hold for them."""

import os
import shutil
import sys

import pytest

from filesum.project.discovery import beside, not_checked_out
from filesum.project.repository import Repository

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


@pytest.mark.parametrize("has_git", [True, False])
def test_a_package_called_build_is_entered_and_build_output_is_not(folder, has_git):
    entered = ["kiln/build/m.py", "kiln/dist/m.py", "src/build/m.py"]
    folder.write(dict.fromkeys([*entered, "build/lib/kiln/m.py"], long("f")))
    markers = ["kiln", "kiln/build", "src/build", "build/lib/kiln"]
    folder.write({f"{name}/__init__.py": "" for name in markers})
    if has_git:
        folder.init().commit()
    assert paths(folder) == paths(folder, *entered, "build/lib/kiln/m.py") == entered
    folder.write({"filesum.toml": "skip-folders = ['build']"})
    assert paths(folder) == ["kiln/dist/m.py"]


@pytest.mark.parametrize("has_git", [True, False])
def test_pyw_files_and_python_scripts_are_listed(folder, has_git):
    folder.write({"w.pyw": long("f"), "bin/run": "#!/usr/bin/env python\n" + long("f")})
    folder.write({"bin/sh": "#!/bin/sh\n" + long("f"), "LICENSE": long("f")})
    os.mkfifo(folder / "pipe")
    if has_git:
        folder.init()
    assert paths(folder) == ["bin/run", "w.pyw"]


def test_many_named_folders_give_what_each_gives_alone(repo):
    names = ["a", "a2", "b", "c", "d", "d2", "e/f"]
    repo.write({f"{name}/m.py": long("f") for name in names})
    found = paths(repo, "a", "b", "c", "d", "e")
    assert found == [f"{name}/m.py" for name in names if "2" not in name]


@pytest.mark.parametrize("arguments", [[], ["-a"], ["notes"]])
def test_a_commit_hook_sees_the_index_and_no_scratch_file(repo, arguments):
    repo.commit({"notes": ""}).write({"scratch.py": long("f"), "notes": "x"})
    hook = f'#!/bin/sh\nexec "{sys.executable}" -m filesum check\n'
    (repo.write({".git/hooks/pre-commit": hook}) / ".git/hooks/pre-commit").chmod(0o755)
    repo.git("commit", "--allow-empty", "-m", "Notes", *arguments)
    repo.git("add", "scratch.py")
    done = repo.call("git", "commit", "--allow-empty", "-m", "More", *arguments)
    assert done.returncode == (0 if arguments == ["notes"] else 1), done.stderr


def test_under_pre_commit_a_named_file_counts_though_untracked(repo, monkeypatch):
    monkeypatch.setenv("PRE_COMMIT", "1")
    repo.write({"scratch.py": long("f")})
    assert (paths(repo), paths(repo, "scratch.py")) == ([], ["scratch.py"])


def test_files_outside_a_sparse_checkout_are_known_and_not_listed(repo):
    repo.commit({"p/a.py": long("f"), "q/b.py": long("f"), "p/gone.py": ""})
    repo.git("sparse-checkout", "set", "p")
    (repo / "p/gone.py").unlink()
    assert paths(repo) == ["p/a.py"]
    assert not_checked_out(repo.path) == {"q/b.py"}
    assert Repository(repo.path).present_files() == {"p/a.py", "q/b.py"}


def test_folders_that_cannot_be_read_are_reported(repo):
    repo.commit({"s/a.py": long("f")}).write({"new/b.py": long("f")})
    drop = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    drop = drop if os.geteuid() == 0 else []
    if drop and not (shutil.which("setpriv") and not repo.call(*drop, "true").stderr):
        pytest.skip("root reads every folder")
    for name in ("s", "new"):
        (repo / name).chmod(0)
    done = repo.call(*drop, sys.executable, "-m", "filesum", "check")
    for name in ("s", "new"):
        (repo / name).chmod(0o755)
    assert done.returncode == 2
    assert "s/a.py: error: cannot be read: Permission denied" in done.stderr
    assert f"cannot list {repo / 'new'}" in done.stderr


@pytest.mark.parametrize("has_git", [True, False])
def test_folders_deeper_than_pythons_stack_are_read(folder, has_git):
    deep = "d/" * 1100
    folder.call("mkdir", "-p", deep, check=True)
    try:
        (folder / deep / "m.py").write_text(long("f"))
        if has_git:
            folder.init()
        assert paths(folder) == paths(folder, f"{deep}m.py") == [f"{deep}m.py"]
    finally:
        folder.call("rm", "-rf", "d")  # `shutil.rmtree` recurses.


def test_neighbours_are_neither_excluded_nor_ignored(repo):
    repo.write(dict.fromkeys(["a/m.py", "a/local.py", "a/gen.py", "a/kept.py"], ""))
    repo.git("add", "a/kept.py")
    repo.write({".gitignore": "local*\nkept*\nb/", "b/m.py": "", "c/m.py": ""})
    repo.write({"filesum.toml": "exclude = ['gen.py', 'c']"})
    assert beside(repo / "a") == [repo / "a/kept.py", repo / "a/m.py"]
    assert beside(repo / "b") == beside(repo / "c") == []
