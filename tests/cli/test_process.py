"""The command as a process: signals, pipes, memory, CI logs and other platforms."""

import os
import re
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from filesum.errors import FilesumError, explained
from filesum.languages import PYTHON

from support import code, long


def start(folder, before, *arguments, **options):
    """Start filesum in a Python that first runs `before`."""
    program = f"{before}\nfrom filesum.cli import main\nmain()"
    command = [sys.executable, "-c", program, *arguments]
    return subprocess.Popen(command, cwd=folder.path, text=True, **options)


def is_alive(process):
    try:
        return Path(f"/proc/{process}/stat").read_text().split()[2] != "Z"
    except OSError:
        return False


SLOW_WORKERS = """
import os, time
from filesum.languages import PYTHON
os.sched_getaffinity = lambda process: {0, 1}
PYTHON.analyse = lambda data: (os.write(1, b"%d\\n" % os.getpid()), time.sleep(60))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_end_with_the_command(folder, name):
    folder.write({f"m{n}.py": "" for n in range(100)})
    with start(folder, SLOW_WORKERS, "check", stdout=subprocess.PIPE) as command:
        workers = [int(command.stdout.readline()) for _ in range(2)]
        command.send_signal(getattr(signal, name))
    deadline = time.monotonic() + 10
    while (left := [*filter(is_alive, workers)]) and time.monotonic() < deadline:
        time.sleep(0.05)
    for worker in left:
        os.kill(worker, signal.SIGKILL)
    assert (left, command.returncode) == ([], -getattr(signal, name))


def test_termination_during_a_write_leaves_no_scratch_file(folder):
    folder.write({"m.py": long("f")})
    before = "import os, signal\nos.fsync = lambda _: signal.raise_signal(15)"
    assert start(folder, before, "accept").wait() == -15
    assert [each.name for each in folder.path.iterdir()] == ["m.py"]


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["check", "--exit-zero"], 0),
        (["check"], 1),
        (["accept"], 0),
        (["docs", "--no-model"], 0),
        (["--help"], 141),
    ],
)
def test_a_closed_pipe_is_never_taken_for_findings(folder, arguments, status):
    folder.write({"m.py": long("f")})
    reader, writer = os.pipe()
    os.close(reader)
    command = start(folder, "", *arguments, stdout=writer, stderr=writer)
    os.close(writer)
    assert command.wait() == status


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_output_that_cannot_be_written_is_an_error(folder):
    folder.write({"m.py": long("f")})
    with Path("/dev/full").open("w") as full:
        command = start(folder, "", "check", stdout=full, stderr=subprocess.PIPE)
    said = command.communicate()[1]
    assert (command.returncode, said.count("\n")) == (2, 1)
    assert "output cannot be written: No space left" in said


@pytest.mark.parametrize(
    ("error", "said"), [(MemoryError, "out of memory"), (KeyError, "please report")]
)
def test_a_failure_on_one_file_spares_the_rest(folder, monkeypatch, error, said):
    def analyse(data, real=PYTHON.analyse):
        if b"huge" in data:
            raise error
        return real(data)

    folder.write({"a.py": code("huge"), "b.py": long("f")})
    with monkeypatch.context() as patch:
        patch.setattr(PYTHON, "analyse", analyse)
        result = folder.run("check")
    assert (result.exit_code, said in result.stderr) == (2, True)
    assert result.stdout.startswith("b.py")
    assert folder.run("check").exit_code == 1  # The failure was not cached.


@pytest.mark.parametrize(
    "error",
    [
        MemoryError(),
        OSError(12, "Cannot allocate memory"),
        RuntimeError("DefaultCPUAllocator: can't allocate memory: you tried"),
        ImportError("libtorch_cpu.so: failed to map segment from shared object"),
    ],
)
def test_each_way_to_run_out_of_memory_is_a_message(error):
    with pytest.raises(FilesumError, match="out of memory"), explained():
        raise error


@pytest.mark.parametrize(
    "name", ["::stop-commands::x", "  ::error::x", "a##[group]", "a##vso[task.x]"]
)
def test_no_line_of_text_is_a_ci_runners_command(folder, name):
    folder.write({f"{name}.py": long("f"), f"{name}2.py": "x = ("})
    for command in ("check", "accept"):
        lines = folder.run(command).output.splitlines()
        assert len(lines) > 2
        assert not [x for x in lines if re.search(r"^\s*::|##\w*\[", x)]


NOT_POSIX = """
import os, signal, sys, subprocess, tempfile, filelock
for name in "fork chown getuid geteuid listxattr getxattr sched_getaffinity".split():
    delattr(os, name)
del signal.SIGHUP, signal.SIGPIPE
sys.modules.update(dict.fromkeys(["readline", "pwd", "grp", "resource", "termios"]))
sys.platform = "other"
"""


def test_check_and_writing_need_nothing_that_only_posix_has(repo):
    repo.commit({f"m{n}.py": code("f", doc="Count.") for n in range(100)})
    repo.write({"a.py": long("f")})
    assert start(repo, NOT_POSIX, "accept").wait() == 0
    repo.write({"b.py": long("f")})
    assert [start(repo, NOT_POSIX, c).wait() for c in ("check", "accept")] == [1, 0]


def test_a_warm_check_of_one_file_imports_nothing_heavy(repo):
    repo.commit({"m.py": code("f", doc="Count."), "filesum.toml": "exclude = ['gen']"})
    repo.run("check")
    heavy = {"pathspec", "rich", "filelock", "subprocess", "platformdirs", "torch"}
    assert repo.imported_by("check", "m.py") & heavy == set()
