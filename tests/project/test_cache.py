"""The cache may be lost, damaged or shared without changing any result."""

import os
import random
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import filesum
from filesum.cli.process import spread

from support import ROOT, code, long


@pytest.fixture
def repo(repo):
    files = {f"m{n}.py": code(f"f{n}", doc=f"Number {n}.") for n in range(30)}
    return repo.commit(files | {"long.py": long("f")})


EXPECTED = [("long.py", "missing")]


@pytest.mark.parametrize("seed", range(12))
def test_a_damaged_cache_changes_nothing(repo, seed):
    assert repo.findings() == EXPECTED
    path = Path(os.environ["FILESUM_CACHE_DIR"], "cache.sqlite3")
    data, chance = bytearray(path.read_bytes()), random.Random(seed)
    for _ in range(3**seed % 500):
        data[chance.randrange(len(data))] = chance.randrange(256)
    path.write_bytes(data[: len(data) // 2] if seed % 4 == 0 else data)
    assert repo.findings() == repo.findings() == EXPECTED


def test_a_cache_folder_that_cannot_be_made_changes_nothing(repo, monkeypatch):
    monkeypatch.setenv("FILESUM_CACHE_DIR", str(repo / "long.py/cache"))
    assert repo.findings() == EXPECTED


def test_runs_at_once_agree(repo):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(repo.spawn, ["check"] * 3))
    assert {(run.returncode, run.stdout.split()[1]) for run in runs} == {(1, "FS001")}


def test_an_edit_that_keeps_size_and_time_is_seen(repo):
    repo.write({"x.py": "x = 1\n"}).findings()
    status = (repo / "x.py").stat()
    repo.write({"x.py": "x = (\n"})
    os.utime(repo / "x.py", ns=(status.st_atime_ns, status.st_mtime_ns))
    assert repo.run("check").exit_code == 2


def test_many_new_files_are_parsed_side_by_side_with_the_same_result(repo):
    repo.write({f"many/m{n}.py": long(f"f{n}", doc="Many.") for n in range(200)})
    repo.write({"many/bad.py": "x = (\n", "many/signal.py": long("f") + "1 / 0\n"})
    cold, warm = repo.spawn("check"), repo.spawn("check")
    assert (cold.stdout, cold.stderr) == (warm.stdout, warm.stderr)
    assert (cold.returncode, cold.stdout.count("FS001")) == (2, 2)
    assert "many/bad.py" in cold.stdout + cold.stderr


def process_of(path):
    return os.getpid()


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_workers_start_for_many_files_only(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda process: {0, 1})
    assert os.getpid() not in spread(process_of, [Path()] * 200)
    assert spread(process_of, [Path()]) == [os.getpid()]


def test_only_a_changed_file_is_parsed_again(repo):
    class Watcher(filesum.Observer):
        def spread(self, parse, paths):
            parsed.extend(path.name for path in paths)
            return map(parse, paths)

    parsed = []
    filesum.check(repo.path)
    filesum.check(repo.write({"m3.py": "x = 1"}).path, observer=Watcher())
    assert parsed == ["m3.py"]


def test_a_changed_value_that_can_still_be_read_is_a_miss(repo):
    repo.findings()
    path = Path(os.environ["FILESUM_CACHE_DIR"], "cache.sqlite3")
    data = path.read_bytes()
    hundred, ten = (b"lines\xe9" + n.to_bytes(4, "little") for n in (100, 10))
    assert data.count(hundred) == 1
    path.write_bytes(data.replace(hundred, ten))
    assert repo.findings() == EXPECTED


def test_an_edit_in_any_folder_of_filesum_ends_the_entries(repo):
    ignored = shutil.ignore_patterns("weights", "__pycache__")
    copy = shutil.copytree(ROOT / "filesum", repo / "filesum", ignore=ignored)
    assert "of 100 lines" in repo.spawn("check", "long.py").stdout
    deep = copy / "languages/python/analysis.py"
    deep.write_text(deep.read_text().replace("lines=text", "lines=11 + text"))
    assert "of 111 lines" in repo.spawn("check", "long.py").stdout
