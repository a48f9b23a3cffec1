"""Time whole processes, and name the machine that ran them."""

import os
import platform
import re
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

FILESUM = Path(sys.executable).with_name("filesum")


@dataclass(frozen=True)
class Cost:
    """What one process took, and what it printed."""

    seconds: float
    megabytes: float
    output: str
    cpu: float  # Seconds, user and system.


def run(
    *command: object, folder: Path | None = None, cache: Path | None = None
) -> Cost:
    """Run a command once. Without ``cache``, filesum starts from an empty one."""
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryFile("w+") as said:
        settings = os.environ | {"FILESUM_CACHE_DIR": str(cache or empty)}
        began = time.perf_counter()
        process = subprocess.Popen(
            [*map(str, command)], cwd=folder, env=settings, stdout=said, stderr=said
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        said.seek(0)
        output = said.read()
    if process.returncode not in (0, 1) or "Traceback" in output:  # 1 is findings.
        raise RuntimeError(f"{command} failed:\n{output[-2000:]}")
    unit = 1 if sys.platform == "darwin" else 1024
    return Cost(
        seconds, usage.ru_maxrss * unit / 1e6, output, usage.ru_utime + usage.ru_stime
    )


def typical(
    *command: object, folder: Path | None = None, cache: Path | None = None
) -> float:
    """Return the median seconds of three runs, or of nine if they are quick."""
    times = [run(*command, folder=folder, cache=cache).seconds]
    for _ in range(8 if times[0] < 1 else 2):
        times.append(run(*command, folder=folder, cache=cache).seconds)
    return median(times)


def machine() -> str:
    """Describe the processor and the interpreter."""
    info = Path("/proc/cpuinfo")
    name = re.search(r"model name\s*: (.*)", info.read_text() if info.exists() else "")
    return (
        f"{name[1] if name else platform.processor()}, {os.cpu_count()} cores, "
        f"Python {platform.python_version()}"
    )
