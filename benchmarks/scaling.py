"""Plot time and peak memory against input length, sparse beside dense.

    python benchmarks/scaling.py --plot docs/scaling.png [--layers 30] [--device cuda]

The layers have the shipped shape and random weights, so nothing is downloaded. Each
point is a process of its own. G and I are as full as the default caps allow.
"""

import argparse
import json
import resource
import sys
import time
from functools import partial
from pathlib import Path

from measuring import machine, run

LENGTHS = (512, 1024, 2048, 4096, 8192, 16384)
FORMS = {
    "sparse": "sparse (filesum)",
    "dense": "dense, fused kernel",
    "masked": "equation 6 as an n x n mask",
}


def point(options: argparse.Namespace) -> list[float] | None:
    """Return the seconds and added megabytes of one pass, or None if it is too big."""
    import torch

    from filesum.cli.process import keep_freed_memory
    from filesum.model import devices, masks, transformer

    import untrained

    task, form, length = options.point
    device = devices.choose_device(options.device)
    attention = "dense" if form == "dense" else "sparse"
    network = untrained.network(options.layers, device, attention)
    if form == "masked":
        transformer.lay_out = partial(masks.lay_out, short=max(LENGTHS))
    if task == "inference":
        network.requires_grad_(False).freeze()

    keep_freed_memory()

    def one_pass(n: int) -> float:
        batch = masks.collate([untrained.source(n)], device)
        began = time.perf_counter()
        with torch.set_grad_enabled(task == "training"):
            loss = network(batch, batch.tokens[:, :16]).mean()
        if task == "training":
            loss.backward()
        loss.item()  # Waits for the device.
        return time.perf_counter() - began

    def peak() -> float:
        if device.type == "cuda":
            return torch.cuda.max_memory_allocated() / 1e6
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3

    one_pass(256)
    before = peak()
    if device.type == "cpu":
        resource.setrlimit(resource.RLIMIT_DATA, (options.gigabytes << 30,) * 2)
    try:
        times = [one_pass(int(length))]
        while sum(times) < 12 and len(times) < 3:
            times.append(one_pass(int(length)))
    except RuntimeError as error:
        if "memory" not in str(error):
            raise
        return None
    return [min(times), peak() - before]


def main() -> None:
    """Measure every point, print a table and draw the plot."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--plot", type=Path, default="scaling.png")
    parser.add_argument("--layers", type=int, default=1)
    parser.add_argument("--device", default="auto")
    parser.add_argument(
        "--gigabytes", type=int, default=8, help="what counts as fitting"
    )
    parser.add_argument("--point", nargs=3, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.point:
        print(json.dumps(point(options)))
        return
    from matplotlib.figure import Figure

    print(machine())
    figure = Figure(figsize=(9, 6.5), layout="constrained")
    rows = figure.subplots(2, 2, sharex=True)
    for task, axes in zip(("training", "inference"), rows, strict=True):
        for form, label in FORMS.items():
            found = {}
            for n in LENGTHS:
                said = run(sys.executable, *sys.argv, "--point", task, form, n).output
                if not (measured := json.loads(said.splitlines()[-1])):
                    label += f": over {options.gigabytes} GB from {n:,}"
                    break
                found[n] = measured
            cells = [
                f"{seconds:.3f} s, {size:.0f} MB" for seconds, size in found.values()
            ]
            print(f"| {task} | {label} | {' | '.join(cells)} |", flush=True)
            for at, name in enumerate(("seconds", "added peak memory, MB")):
                values = [each[at] for each in found.values()]
                axes[at].loglog(list(found), values, "o-", label=label)
                axes[at].set(title=f"{task.title()}: {name}", xlabel="source tokens")
                axes[at].set_xticks(LENGTHS, [f"{n:,}" for n in LENGTHS])
                axes[at].set_xticks([], minor=True)
        axes[1].legend(fontsize="small")
    figure.suptitle(f"{options.layers} of the 30 layers. {machine()}")
    figure.savefig(options.plot, dpi=80)


if __name__ == "__main__":
    main()
