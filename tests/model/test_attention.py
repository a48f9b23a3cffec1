"""Equations 3 to 7, held to their naive dense form."""

from dataclasses import replace

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from filesum.model import attention, checkpoint
from filesum.model.masks import collate, lay_out
from filesum.model.settings import ModelSettings

from tiny import encoded

CPU = torch.device("cpu")
HEADS, SHARING, SIZE = 2, 3, 4


def naive(plain, for_globals, inputs, window, direction):
    """Return each input's output, from the paper's predicates one pair at a time."""
    outputs = []
    for row, each in enumerate(inputs):
        n, in_g, in_i = len(each.tokens), each.global_tokens, each.identifier_tokens
        allowed = torch.tensor(
            [
                [
                    (
                        abs(i - j) <= window // 2
                        or i in in_g
                        or j in in_g
                        or (i in in_i and j in in_i)
                    )
                    and (direction == "both" or j <= i or i in in_g[1:])
                    for j in range(n)
                ]
                for i in range(n)
            ]
        )
        results = []
        for projections in (plain, for_globals):
            query, key, value = (t[row, :, :n] for t in projections)
            scores = torch.einsum("hird,hjd->hirj", query, key)
            weights = scores.masked_fill(~allowed[:, None], -torch.inf).softmax(-1)
            results.append(torch.einsum("hirj,hjd->hird", weights, value))
        is_global = torch.tensor([i in in_g for i in range(n)])
        outputs.append(torch.where(is_global[:, None, None], results[1], results[0]))
    return outputs


@pytest.mark.parametrize("way", ["both", "backward"])
@pytest.mark.parametrize("short", [0, 384], ids=["blocks", "one product"])
@pytest.mark.parametrize(
    ("window", "shapes"),
    [
        (16, [(128, 5, 30)]),
        (15, [(150, 40, 70), (33, 2, 0), (97, 0, 9)]),
        (16, [(70, 0, 0)]),
        (128, [(9, 2, 3), (1, 0, 0)]),
        (1, [(64, 63, 0), (64, 0, 63)]),
    ],
)
def test_output_and_gradients_match_the_dense_masked_form(window, shapes, short, way):
    torch.manual_seed(0)
    inputs = [encoded(*shape) for shape in shapes]
    batch = collate(inputs, CPU)
    b, n = batch.tokens.shape
    leaves = [
        torch.randn(b, HEADS, n, *tail, dtype=torch.float64, requires_grad=True)
        for tail in [(SHARING, SIZE), (SIZE,), (SIZE,)] * 2
    ]
    layout = lay_out(
        batch, ModelSettings(window=window, direction=way), torch.float64, short
    )
    for_globals = attention.take(leaves[3], layout.globals.index), *leaves[4:]
    output = attention.source_attention(leaves[:3], for_globals, layout)
    ours = torch.cat([output[at, :, : shape[0]] for at, shape in enumerate(shapes)], 1)
    theirs = torch.cat(naive(leaves[:3], leaves[3:], inputs, window, way), 1)
    assert output.isfinite().all()
    torch.testing.assert_close(ours, theirs)
    direction = torch.randn_like(ours)
    torch.testing.assert_close(
        torch.autograd.grad(ours, leaves, direction),
        torch.autograd.grad(theirs, leaves, direction),
    )


class LargestTensor(TorchDispatchMode):
    size = 0

    def __torch_dispatch__(self, function, types, arguments=(), options=None):
        result = function(*arguments, **options or {})
        sizes = [t.numel() for t in tree_leaves(result) if torch.is_tensor(t)]
        self.size = max([self.size, *sizes])
        return result


@pytest.mark.parametrize("shape", ["llama", "roberta"])
def test_a_long_input_makes_no_square_tensor_forward_or_backward(request, shape):
    n, settings = 4096, ModelSettings(backbone=str(request.getfixturevalue(shape)[0]))
    if shape == "roberta":
        settings = replace(settings, architecture="encoder-decoder", decoder_layers=1)
    network = checkpoint.build(settings, CPU, torch.float32).network
    with LargestTensor() as largest:
        logits = network(collate([encoded(n, 63, 768)], CPU), torch.tensor([[5, 6]]))
        logits.sum().backward()
    assert n < largest.size < n * n / 3
