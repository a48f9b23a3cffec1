"""The cache may be lost, damaged or shared without changing any result."""

import marshal
import os
import random
import re
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path

import pytest

import filesum
from filesum.cli.process import spread
from filesum.languages import PYTHON
from filesum.project import loading, records, space
from filesum.project.cache import cache_place, open_cache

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
    lines = rb"(?<=[i\xe9])d(?=\0\0\0N)"  # 100, and then no docstring.
    data, count = re.subn(lines, b"\n", data)
    assert count == 1
    path.write_bytes(data)
    assert repo.findings() == EXPECTED


def test_an_edit_in_any_folder_of_filesum_ends_the_entries(repo):
    ignored = shutil.ignore_patterns("weights", "__pycache__")
    copy = shutil.copytree(ROOT / "filesum", repo / "filesum", ignore=ignored)
    assert "of 100 lines" in repo.spawn("check", "long.py").stdout
    deep = copy / "languages/python/analysis.py"
    deep.write_text(deep.read_text() + "analyse = lambda data: Module(lines=111)\n")
    assert "of 111 lines" in repo.spawn("check", "long.py").stdout


@pytest.mark.parametrize(("settled_ns", "reads"), [(0, 0), (10**12, 1)])
def test_a_file_is_read_again_only_while_young(repo, monkeypatch, settled_ns, reads):
    monkeypatch.setattr(loading, "SETTLED_NS", settled_ns)
    repo.findings("long.py")
    seen, read = [], loading.read
    monkeypatch.setattr(loading, "read", lambda path: seen.append(path) or read(path))
    assert (repo.findings("long.py"), len(seen)) == (EXPECTED, reads)


def test_an_old_file_that_is_edited_keeping_size_and_time_is_seen(repo, monkeypatch):
    monkeypatch.setattr(loading, "SETTLED_NS", 0)
    test_an_edit_that_keeps_size_and_time_is_seen(repo)


def test_only_a_store_with_its_own_version_outlives_an_upgrade(monkeypatch):
    with open_cache() as cache:
        cache.store("words").put("k", b"1")
        cache.store("vectors", "model-a").put("k", b"2")
    with open_cache() as cache:
        assert cache.store("words").get_many(["k", "other"]) == {"k": b"1"}
    monkeypatch.setattr(sys, "version", "another")
    with open_cache() as cache:
        assert cache.store("words").get_many(["k"]) == {}
        assert cache.store("vectors", "model-a").get_many(["k"]) == {"k": b"2"}
        assert cache.store("vectors", "model-b").get_many(["k"]) == {}


def test_the_oldest_entries_go_at_the_size_limit(monkeypatch):
    monkeypatch.setenv("FILESUM_CACHE_LIMIT", "300k")
    for batch in range(10):
        with open_cache() as cache:
            for number in range(100):
                cache.store("x").put(f"{batch}/{number}", bytes(1000))
        assert space.size() <= 300_000
    with open_cache() as cache:
        assert [*cache.store("x").get_many(["0/0", "9/99"])] == ["9/99"]


def test_the_place_used_longest_ago_goes_first(monkeypatch):
    monkeypatch.setenv("FILESUM_CACHE_LIMIT", "300k")
    places = {name: cache_place(name) for name in ("in-use", "old", "recent")}
    for age, place in enumerate(places.values()):
        place.write_bytes(bytes(110_000))
        os.utime(place, (age, age))
    monkeypatch.setattr(space, "used_places", {places["in-use"]})
    with open_cache():
        pass
    assert [name for name in places if places[name].exists()] == ["in-use", "recent"]


def test_a_wrong_limit_is_named(repo, monkeypatch):
    monkeypatch.setenv("FILESUM_CACHE_LIMIT", "lots")
    assert "FILESUM_CACHE_LIMIT is 'lots'" in repo.run("check").stderr


def test_clean_deletes_the_cache_and_nothing_beside_it(repo):
    repo.findings()
    cache_place("index").write_bytes(bytes(2_000_000))
    (theirs := space.cache_folder() / "notes.txt").write_text("Not filesum's.")
    assert "holds 2." in repo.run("cache", "info").stdout
    assert "Removed 2." in repo.run("cache", "clean").stdout
    assert [*space.cache_folder().iterdir()] == [theirs]
    assert repo.run("cache", "clean").exit_code == 0
    assert repo.findings() == EXPECTED


def test_a_stored_record_has_every_field_of_the_parsed_one():
    source = "import os\n" + code("Reader", "f", doc="Read it.")
    parsed = PYTHON.analyse(source.encode())
    stored = records.unpacked(marshal.loads(marshal.dumps(records.packed(parsed))))
    assert asdict(stored) == asdict(parsed)
    assert stored.top_level == ["Reader", "f"]
