"""The baseline loses no entry, and is written nowhere but in its project."""

import json
import os
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from filesum.findings import baseline, groups

from support import long

BASELINE = ".filesum-baseline.jsonl"
A, B, C, D = ("a.py", "load"), ("b.py", "read"), ("c.py", "Feed.get"), ("d.py", "")


def paths(repo):
    return [json.loads(line)["path"] for line in repo.read(BASELINE).splitlines()[1:]]


def test_runs_at_once_lose_nothing(repo):
    names = [f"m{number}.py" for number in range(8)]
    start = threading.Barrier(len(names))

    def accept(name):
        start.wait()
        baseline.record(repo.path, {baseline.Entry(name, "missing")}, {}, [])

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(accept, names))
    assert paths(repo) == names
    assert repo.git("status", "--short", "--ignored") == f"?? {BASELINE}\n"


@pytest.mark.parametrize(
    ("target", "content"),
    [
        ("../outside", None),
        ("../outside", '{"format": 1}\n'),
        (".git/hooks/pre-push", None),
        ("pkg/__init__.py", ""),
        (BASELINE, None),
    ],
)
def test_a_link_leads_no_write_astray(repo, target, content):
    repo.write({"a.py": long("f")} | ({} if content is None else {target: content}))
    (repo / BASELINE).symlink_to(target)
    result = repo.run("accept")
    assert result.exit_code == 2
    assert BASELINE in result.stderr
    assert (repo.read(target) if (repo / target).exists() else None) == content


def test_a_link_to_a_baseline_in_the_project_is_followed(repo):
    repo.write({"a.py": long("f"), "ci/accepted.jsonl": '{"format": 1}\n'})
    (repo / BASELINE).symlink_to("ci/accepted.jsonl")
    assert repo.run("accept").exit_code == 0
    assert (repo / BASELINE).is_symlink()
    assert paths(repo) == ["a.py"]


@pytest.mark.parametrize("command", ["check", "accept"])
def test_a_pipe_in_its_place_is_refused_and_not_waited_for(repo, command):
    os.mkfifo(repo.write({"a.py": long("f")}) / BASELINE)
    assert repo.spawn(command, timeout=60).returncode == 2


@pytest.mark.parametrize("cone", [["p"], ["--sparse-index", "p"], ["--no-cone", "/p/"]])
def test_a_sparse_checkout_keeps_and_honours_the_entries(repo, cone):
    repo.write({"p/a.py": long("f"), "q/b.py": long("f")}).run("accept")
    repo.commit().git("sparse-checkout", "set", *cone)
    assert repo.findings() == []
    assert repo.write({"p/new.py": long("f")}).run("accept").exit_code == 0
    assert paths(repo) == ["p/a.py", "p/new.py", "q/b.py"]


def test_an_entry_outside_the_cone_is_not_lent_to_a_twin(repo):
    text = long("f", doc="Offer `load_feed`.")
    repo.commit(dict.fromkeys(["p/a.py", "q/b.py"], text + "def load_feed(): ...\n"))
    repo.commit(dict.fromkeys(["p/a.py", "q/b.py"], text)).run("accept", "q")
    repo.commit().git("sparse-checkout", "set", "p")
    assert repo.findings() == [("p/a.py", "dangling")]


def test_a_file_in_an_unreadable_folder_is_not_gone(repo, monkeypatch):
    accepted = baseline.Baseline(repo.path)
    assert accepted.is_gone("s/a.py")

    def denied(path):  # Root, who may run these tests, can read any folder.
        raise PermissionError

    monkeypatch.setattr(Path, "lstat", denied)
    assert not accepted.is_gone("s/a.py")


def test_a_rule_of_a_later_release_asks_for_an_upgrade(repo):
    repo.write({"a.py": long("f"), BASELINE: '{"path": "a.py", "rule": "later"}\n'})
    assert "'later'. Upgrade filesum" in repo.run("check").stderr


@pytest.fixture
def copies(repo):
    return repo.write({path: "" for path, _ in (A, B, C, D)})


def test_a_group_stays_accepted_until_it_grows(copies):
    groups.accept(copies.path, [[A, B, C]])
    covers = groups.AcceptedGroups(copies.path).covers
    assert covers([C, B, A])
    assert covers([A, C])
    assert not covers([A, B, C, D])
    assert not covers([A, ("b.py", "other")])


def test_accepted_pairs_join_only_through_a_member(copies):
    groups.accept(copies.path, [[A, B], [C, D]])
    assert not groups.AcceptedGroups(copies.path).covers([A, C])
    groups.accept(copies.path, [[B, C]])
    assert groups.AcceptedGroups(copies.path).covers([A, B, C, D])


def test_a_renamed_file_is_followed_but_a_copied_one_is_not(copies):
    groups.accept(copies.path, [[A, B]])
    members = [A, ("moved.py", "read")]
    assert not groups.AcceptedGroups(copies.path).covers(members)
    (copies / "b.py").rename(copies / "moved.py")
    assert groups.AcceptedGroups(copies.path).covers(members)


def test_groups_and_findings_leave_each_other_alone(copies):
    groups.accept(copies.path, [[A, B], [C, D]])
    copies.write({"e.py": long("f")}).run("accept")
    assert paths(copies) == ["a.py", "c.py", "e.py"]
    groups.accept(copies.path, [], compared=["a.py", "b.py", "c.py", "e.py"])
    assert paths(copies) == ["c.py", "e.py"]
    assert copies.read(BASELINE).startswith('{"format": 1}\n')
