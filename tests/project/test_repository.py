"""Git's answers, for every kind of repository and of git."""

import os
import shutil

import pytest

from filesum.project.repository import GitUnavailableError, Repository

from support import Folder, code

DOC = "Hold the `RateLimiter` of the service."
SHEBANG = "#!/usr/bin/env python3\n"


def lose_a_class(repo, name="m.py"):
    repo.commit({name: SHEBANG + code("RateLimiter", "f", doc=DOC)})
    return repo.commit({name: SHEBANG + code("f", doc=DOC)})


@pytest.mark.parametrize("hashing", ["sha1", "sha256"])
@pytest.mark.parametrize("name", ["m.py", "m.pyw", "bin/tool"])
def test_every_kind_of_source_has_a_history_under_either_hash(folder, hashing, name):
    folder.git("init", "-q", f"--object-format={hashing}")
    assert lose_a_class(folder, name).findings() == [(name, "dangling")]


def test_a_submodule_called_like_source_is_no_file(repo, tmp_path):
    other = Folder(tmp_path / "other").init().commit({"m.py": ""})
    add = ["-c", "protocol.file.allow=always", "submodule", "add"]
    repo.git(*add, other.path, "web.py")
    lose_a_class(repo)
    assert repo.run("check").exit_code == 1
    repo.git("rm", "-q", "web.py")
    repo.git("mv", "m.py", "n.py")
    assert repo.commit().findings() == [("n.py", "dangling")]
    assert not any("web.py" in each.changes for each in Repository(repo.path).log())


def test_an_old_git_is_named_and_the_other_rules_still_run(repo, tmp_path, monkeypatch):
    lose_a_class(repo).write({"bare.py": code("f", lines=100)})
    shim = tmp_path / "bin/git"
    shim.parent.mkdir()
    shim.write_text(
        '#!/bin/sh\ncase "$*" in *version) echo git version 2.30.2; exit;; esac\n'
        f'exec {shutil.which("git")} "$@"\n'
    )
    shim.chmod(0o755)
    monkeypatch.setenv("PATH", f"{shim.parent}{os.pathsep}{os.environ['PATH']}")
    result = repo.run("check")
    assert "git 2.30 is too old; install git 2.31 or later" in result.stderr
    assert (result.exit_code, result.stdout.count("FS00")) == (1, 1)


def test_a_missing_blob_is_an_error_and_the_next_one_is_still_read(repo):
    repository = Repository(repo.commit({"m.py": "x = 1\n"}).path)
    with pytest.raises(GitUnavailableError, match="not in this clone"):
        repository.blob("1" * 40)
    assert repository.blob(repository.committed_files()["m.py"]) == b"x = 1\n"
    repository.close()


def test_no_program_that_the_repository_names_is_started(repo):
    repo.commit({"m.py": ""}).git("config", "core.fsmonitor", "touch started; false")
    repo.run("check")
    assert not (repo / "started").exists()
