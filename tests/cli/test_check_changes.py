"""``filesum check --since`` and ``--fix``, on files that have changed or moved."""

import re

import pytest

import filesum

from support import Folder, code, long

CITING = code("run", doc="Run the job. See tools/setup_db.py first.")
TOOL = code("create_tables", "drop_tables", doc="Create the tables of the database.")


@pytest.fixture
def branch(repo):
    repo.commit({"old.py": long("f"), "bad.py": "def", "edited.py": long("f")})
    repo.commit({"job.py": CITING, "tools/setup_db.py": TOOL})
    repo.git("switch", "-c", "topic")
    return repo


def test_since_sees_committed_edited_and_new_files_only(branch):
    branch.commit({"committed.py": long("f")}).git("switch", "main")
    branch.commit({"old.py": long("g")}).git("switch", "topic")  # Main has gone on.
    branch.write({"edited.py": long("g"), "new.py": long("f")})
    found = branch.findings("--since", "main")
    assert [path for path, _ in found] == ["committed.py", "edited.py", "new.py"]
    result = branch.run("check", "--since", "main")
    assert (result.exit_code, result.stderr) == (1, "Checked 3 files: 3 findings.\n")


def test_since_with_no_change_passes(branch):
    assert branch.run("check", "--since", "main").exit_code == 0


@pytest.mark.parametrize("committed", [False, True])
def test_since_finds_what_a_deletion_breaks_in_an_unchanged_file(branch, committed):
    branch.git("rm", "tools/setup_db.py")
    if committed:
        branch.commit()
    assert branch.findings("--since", "main") == [("job.py", "lost-path")]
    assert branch.commit().findings("--since", "HEAD") == []


def test_since_head_before_the_first_commit(repo):
    assert repo.write({"a.py": long("f")}).findings("--since=HEAD") != []


@pytest.mark.parametrize("ref", ["absent", "--output=x", ""])
def test_since_an_unknown_ref_is_an_error(branch, ref):
    result = branch.run("check", f"--since={ref}")
    assert result.exit_code == 2
    assert "there is no commit" in result.stderr


def test_since_in_a_shallow_clone_says_what_to_fetch(branch):
    branch.git("clone", "--depth=1", branch.path.as_uri(), "../shallow")
    result = Folder(branch.path.parent / "shallow").run("check", "--since=HEAD~1")
    assert "fetch-depth: 0" in result.stderr


def test_since_outside_git_is_an_error(folder):
    assert "needs git" in folder.write({"a.py": ""}).run("check", "--since=x").stderr


@pytest.fixture
def moved(repo):
    repo.commit({"job.py": CITING, "other.py": CITING, "tools/setup_db.py": TOOL})
    repo.git("mv", "tools", "scripts")
    return repo.commit()


def test_fix_rewrites_the_reference_and_nothing_else(moved):
    assert "2 [*] fixable with --fix" in moved.run("check").stderr
    assert moved.read("job.py") == CITING
    result = moved.run("check", "--fix")
    assert (result.exit_code, result.stdout) == (0, "")
    assert "2 fixed, 0 findings left" in result.stderr
    assert moved.read("job.py") == CITING.replace("tools/", "scripts/")


def test_fix_writes_nothing_through_a_link_out_of_the_repository(moved):
    other = Folder(moved.path.parent / "other").init()
    (other / "src").symlink_to(moved.path)
    assert other.commit().run("check", "--fix", "src").exit_code == 2
    assert moved.read("job.py") == CITING


def test_fix_leaves_what_is_accepted(moved):
    moved.run("accept", "job.py")
    report = filesum.check(moved.path, fix=True)
    assert [finding.path.name for finding in report.fixed] == ["other.py"]
    assert moved.read("job.py") == CITING


def test_fix_names_a_file_that_it_cannot_write_and_does_the_rest(moved):
    (moved / "job.py").chmod(0o444)
    result = moved.run("check", "--fix")
    assert result.exit_code == 2
    assert re.search("job.py: error: cannot be fixed: .*read-only", result.stderr)
    assert "scripts/" in moved.read("other.py")
