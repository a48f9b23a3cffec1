"""Time the network on CUDA, beside dense flash attention and FlexAttention.

    python benchmarks/gpu.py [--tokens 32768] [--layers 30]

The weights are random. Each pass holds the same number of source tokens, in as many
inputs as that takes. The forms differ in the source's attention alone.
"""

import argparse
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from statistics import median
from unittest.mock import patch

import torch
from torch import Tensor
from torch.nn import functional
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.attention.flex_attention import create_block_mask, flex_attention

from filesum.model import attention, masks
from filesum.model.attention import Projections, take
from filesum.model.settings import ModelSettings
from filesum.model.transformer import PrefixLM

import untrained

LENGTHS = (512, 1024, 2048, 4096, 8192, 16384)
CUDA = torch.device("cuda")


def _heads_first(query: Tensor) -> Tensor:
    return query.transpose(2, 3).flatten(1, 2)


def _rows_first(output: Tensor, heads: int) -> Tensor:
    return output.unflatten(1, (heads, -1)).transpose(2, 3)


def flash(query: Tensor, key: Tensor, value: Tensor, *unused: object) -> Tensor:
    """Attend densely. Flash attention takes no mask, and these inputs need none."""
    with sdpa_kernel(SDPBackend.FLASH_ATTENTION):
        output = functional.scaled_dot_product_attention(
            _heads_first(query), key, value, scale=1.0, enable_gqa=True
        )
    return _rows_first(output, key.shape[1])


def flex(batch: masks.Batch) -> Callable[..., Tensor]:
    """Return a stand-in for the gathered blocks. Making its mask is not timed.

    G and I move to the front. Left scattered, they would touch every block.
    """
    kind = 2 - 2 * batch.is_global.int() - batch.is_identifier.int()
    kind, order = kind.sort(stable=True)
    back, (count, n) = order.argsort(), order.shape

    def allowed(b: Tensor, head: Tensor, row: Tensor, column: Tensor) -> Tensor:
        near = (order[b, row] - order[b, column]).abs() <= ModelSettings.window // 2
        names = (kind[b, row] == 1) & (kind[b, column] == 1)
        return near | names | (kind[b, column] == 0)

    torch.compiler.reset()
    mask = create_block_mask(allowed, count, None, n, n, CUDA)
    fused = torch.compile(flex_attention, dynamic=False)

    def attend(plain: Projections, *unused: object) -> Tensor:
        query, key, value = (take(each, order) for each in plain)
        output = fused(
            _heads_first(query), key, value, block_mask=mask, scale=1.0, enable_gqa=True
        )
        return take(_rows_first(output, key.shape[1]), back)

    # A quick kernel counts only if it computes the same thing.
    query = torch.randn(count, 3, n, 3, 64, device=CUDA, dtype=torch.bfloat16) / 8
    plain = query, *torch.randn(2, count, 3, n, 64).to(query)
    layout = masks.lay_out(batch, ModelSettings(), query.dtype)
    expected = attention.source_attention(plain, None, layout)
    with patch.object(attention, "_blockwise", attend):
        found = attention.source_attention(plain, None, layout)
    torch.testing.assert_close(found, expected, atol=0.05, rtol=0.05)
    return attend


def cost(network: PrefixLM, batch: masks.Batch, training: bool) -> tuple[float, float]:
    """Return the median milliseconds of five passes, and their peak gigabytes."""
    times = []
    for _ in range(2 + 5):
        torch.cuda.synchronize()
        torch.cuda.reset_peak_memory_stats()
        began = time.perf_counter()
        with torch.set_grad_enabled(training):
            loss = network(batch, batch.tokens[:, :16]).mean()
        if training:
            loss.backward()
        torch.cuda.synchronize()
        times.append(time.perf_counter() - began)
    return 1000 * median(times[2:]), torch.cuda.max_memory_allocated() / 1e9


def main() -> None:
    """Print a row for each length and task."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tokens", type=int, default=32768)
    parser.add_argument("--layers", type=int, default=30)
    options = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}")
    print("| task | length | filesum | dense flash | FlexAttention |")
    networks = {
        (form, training): untrained.network(options.layers, CUDA, form)
        for form in ("sparse", "dense")
        for training in (False, True)
    }
    for form in ("sparse", "dense"):
        networks[form, False].requires_grad_(False).freeze()
    for n in LENGTHS:
        batch = masks.collate([untrained.source(n)] * (options.tokens // n), CUDA)
        forms: list[tuple[str, AbstractContextManager[object]]] = [
            ("sparse", nullcontext()),
            ("dense", patch.object(attention, "_dense", flash)),
            ("sparse", patch.object(attention, "_blockwise", flex(batch))),
        ]
        for task, training in (("inference", False), ("training", True)):
            cells = []
            for form, kernel in forms:
                with kernel:
                    taken, size = cost(networks[form, training], batch, training)
                cells.append(f"{taken:.0f} ms, {size:.1f} GB")
            print(f"| {task} | {n:,} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
