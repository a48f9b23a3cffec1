"""A file is replaced whole, or not at all."""

import errno
import os
import struct
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from filesum.api.arguments import SILENT, files_of
from filesum.errors import RefusedError
from filesum.project import atomic


def test_a_write_keeps_the_mode_and_leaves_no_scratch_file(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b"old")
    path.chmod(0o751)
    atomic.rewrite(path, b"old", b"new")
    assert (path.read_bytes(), path.stat().st_mode & 0o777) == (b"new", 0o751)
    assert list(tmp_path.iterdir()) == [path]


def test_a_file_that_changed_since_it_was_read_is_not_written(tmp_path):
    path = tmp_path / "a.py"
    path.write_bytes(b"theirs")
    with pytest.raises(RefusedError, match="changed"):
        atomic.rewrite(path, b"old", b"new")
    assert path.read_bytes() == b"theirs"
    assert list(tmp_path.iterdir()) == [path]


def test_an_interrupt_during_a_write_damages_nothing(tmp_path, monkeypatch):
    def interrupt(descriptor):
        raise KeyboardInterrupt

    path = tmp_path / "a.py"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", interrupt)
    with pytest.raises(KeyboardInterrupt):
        atomic.rewrite(path, b"old", b"new")
    assert path.read_bytes() == b"old"
    assert list(tmp_path.iterdir()) == [path]


def acl(*entries):
    return struct.pack("<I", 2) + b"".join(struct.pack("<HHi", *e) for e in entries)


SHARED = acl((1, 6, -1), (2, 6, 1234), (4, 4, -1), (16, 6, -1), (32, 0, -1))


def set_attribute(path, name, value):
    try:
        os.setxattr(path, name, value)
    except (OSError, AttributeError):
        pytest.skip(f"no {name} on this file system")


@pytest.fixture
def path(repo):
    return repo.write({"page.md": "old"}) / "page.md"


@pytest.mark.parametrize(
    ("name", "value"), [("user.origin", b"\0x"), ("system.posix_acl_access", SHARED)]
)
def test_attributes_and_acls_are_kept(path, name, value):
    set_attribute(path, name, value)
    mode = path.stat().st_mode
    atomic.rewrite(path, b"old", b"new")
    atomic.write(path, b"newer")
    assert (os.getxattr(path, name), path.stat().st_mode) == (value, mode)


def test_a_file_does_not_gain_its_folders_default_acl(path):
    set_attribute(path.parent, "system.posix_acl_default", SHARED)
    atomic.write(path, b"new")
    assert "system.posix_acl_access" not in os.listxattr(path)


def failing(number):
    def fail(*arguments):
        raise OSError(number, os.strerror(number), "scratch")

    return fail


def test_an_attribute_that_cannot_be_kept_stops_the_write(path, monkeypatch):
    set_attribute(path, "user.origin", b"x")
    monkeypatch.setattr(os, "setxattr", failing(errno.EPERM))
    with pytest.raises(RefusedError, match=r"page\.md .* user\.origin cannot be kept"):
        atomic.write(path, b"new")
    assert path.read_bytes() == b"old"


@pytest.mark.parametrize("number", [errno.EPERM, errno.EINVAL])
def test_an_owner_that_cannot_be_given_does_not_stop_it(path, monkeypatch, number):
    monkeypatch.setattr(os, "chown", failing(number))
    atomic.write(path, b"new")
    assert path.read_bytes() == b"new"


def test_a_full_disk_names_the_users_file_and_leaves_it_whole(path, monkeypatch):
    monkeypatch.setattr(os, "fsync", failing(errno.ENOSPC))
    with pytest.raises(RefusedError, match=r"page\.md cannot be written: No space"):
        atomic.write(path, b"new")
    assert path.read_bytes() == b"old"
    assert not [*path.parent.glob(".filesum*")]


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda new, old: os.mkfifo(new), "not a regular file"),
        (lambda new, old: new.mkdir(), "not a regular file"),
        (lambda new, old: new.hardlink_to(old), "hard links"),
        (lambda new, old: new.touch(0o444), "read-only"),
        (lambda new, old: new.symlink_to("out"), "loop"),
        (lambda new, old: new.symlink_to("../outside"), "leads out"),
        (lambda new, old: new.symlink_to(".git/description"), "leads out"),
    ],
)
def test_what_replacing_would_break_is_refused(path, make, said):
    make(new := path.with_name("out"), path)
    before = new.lstat()
    with pytest.raises(RefusedError, match=f"out cannot be .*{said}"):
        atomic.update(new, lambda old: b"new")
    assert (new.lstat().st_ino, path.read_bytes()) == (before.st_ino, b"old")
    assert not (path.parent.parent / "outside").exists()


def test_a_link_within_the_repository_is_kept_and_followed(path):
    (link := path.with_name("link.md")).symlink_to("page.md")
    atomic.write(link, b"new")
    assert (link.is_symlink(), path.read_bytes()) == (True, b"new")


def test_a_linked_folder_leads_outside_only_if_git_ignores_it(repo, tmp_path):
    (tmp_path / "outside").mkdir()
    (repo / "docs").symlink_to("../outside")
    (repo / "runs").symlink_to("../outside")
    repo.git("add", "docs")
    repo.write({".gitignore": "docs\nruns"})
    for name in ("docs/new/map.md", "docs/../outside/map.md"):
        with pytest.raises(RefusedError, match="the link docs leads out"):
            atomic.write(repo / name, b"new")
    atomic.write(repo / "runs/weights", b"new")
    assert [*(tmp_path / "outside").iterdir()] == [tmp_path / "outside/weights"]


def test_without_git_links_are_held_within_the_given_folder(folder):
    (folder / "baseline").symlink_to("../outside")
    with pytest.raises(RefusedError, match="leads out"):
        atomic.write(folder / "baseline", b"new", within=folder.path)


@pytest.mark.parametrize("has_git", [True, False])
def test_updates_at_once_lose_nothing_and_leave_no_file(folder, has_git):
    def append(number):
        def change(old):
            time.sleep(0.01)
            return (old or b"") + bytes([number])

        with atomic.locked(folder / "log"):
            atomic.update(folder / "log", change)

    if has_git:
        folder.init()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(append, range(8)))
    assert sorted((folder / "log").read_bytes()) == [*range(8)]
    assert {each.name for each in folder.path.iterdir()} - {".git"} == {"log"}


def test_an_editors_save_during_an_update_is_kept(path):
    with pytest.raises(RefusedError, match="changed while"):
        atomic.update(path, lambda old: path.write_bytes(b"theirs") and b"ours")
    assert path.read_bytes() == b"theirs"


@pytest.mark.parametrize("name", ["src", "src/m.py"])
def test_source_is_read_but_not_written_through_a_link_out(repo, tmp_path, name):
    (tmp_path / "outside").mkdir()
    (repo / "src").symlink_to("../outside")
    repo.commit({"src/m.py": ""})
    assert len(files_of(repo / name, SILENT)) == 1
    with pytest.raises(RefusedError, match="the link src leads out"):
        files_of(repo / name, SILENT, writes=True)
