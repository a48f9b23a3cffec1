"""The cache may be lost, damaged or shared without changing any result."""

import os
import random
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from support import code, long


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
