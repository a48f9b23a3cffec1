"""Trace the parts of the torch model into graphs/: python -m filesum.model.cpu.export

Weights, sizes and the mask are all inputs, so the graphs serve every layer of every
backbone. Those named "exact" multiply in fp32, and also return what they multiplied.
"""

import io
import warnings
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import torch
from torch import Tensor, nn

from filesum.model import attention
from filesum.model.cpu.engine import GRAPHS
from filesum.model.masks import Slots
from filesum.model.settings import ModelSettings
from filesum.model.transformer import Layer

# The sizes to trace with. None of them ends up in a graph.
_ROWS, _HEADS, _SHARE, _SIZE, _INNER, _BLOCK, _RANK = 7, 2, 3, 8, 20, 4, 5
_WIDTH, _KEYS = _HEADS * _SHARE * _SIZE, _HEADS * _SIZE


class _Inputs:
    """Hands out a graph's inputs by name, and makes up those not asked for before."""

    def __init__(self, is_exact: bool) -> None:
        self.is_exact = is_exact
        self.tensors: dict[str, Tensor] = {}
        self.multiplied: dict[str, Tensor] = {}

    def given(self, name: str, example: Tensor) -> Any:
        return self.tensors.setdefault(name, example)

    def __call__(self, name: str, *shape: int) -> Any:
        return self.given(name, torch.ones(shape))

    def count(self, name: str, example: int) -> Any:
        return self.given(name, torch.tensor(example))


class _Int8(torch.autograd.Function):
    """Round each row of x to its own ``step``, and multiply in integers."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, step: Tensor, *others: Tensor) -> Tensor:
        _, weight, scale = others
        return (x / step[:, None]).round() @ weight.float() * scale

    @staticmethod
    def symbolic(g: Any, x: Any, step: Any, zero: Any, weight: Any, scale: Any) -> Any:
        zeros = g.op("Expand", zero, g.op("Shape", step))
        rows = g.op("QuantizeLinear", x, step, zeros, axis_i=1)
        one = g.op("Constant", value_t=torch.tensor(1.0))
        name = "com.microsoft::MatMulIntegerToFloat"
        product = g.op(name, rows, weight, one, scale, zero)
        return product.setType(x.type().with_sizes([None] * 3))


class _Product(nn.Module):
    """Stands in for a frozen weight. `quantise` prepares its inputs."""

    def __init__(self, inputs: _Inputs, name: str, outputs: int) -> None:
        super().__init__()
        self.inputs, self.name, self.outputs = inputs, name, outputs

    def forward(self, x: Tensor) -> Tensor:
        inputs, name, width = self.inputs, self.name, int(x.shape[2])
        if inputs.is_exact:
            inputs.multiplied[f"{name}_input"] = x
            return x @ inputs(name, self.outputs, width).T
        turn = inputs("turn", _BLOCK, _BLOCK)
        blocks = (x * inputs(f"{name}_balance", width)).reshape(-1, turn.shape[0])
        x = (blocks @ turn).reshape(x.shape)
        largest = torch.maximum(x.amax(2), -x.amin(2))
        step = largest.reshape(-1) / inputs("levels") + 1e-30
        product: Any = _Int8  # Only some releases of torch give `apply` a type.
        panels = step[:, None] * product.apply(
            x,
            step,
            inputs.given("zero", torch.tensor(0, dtype=torch.uint8)),
            inputs.given(name, torch.ones(2, width, self.outputs // 2).to(torch.int8)),
            inputs(f"{name}_scale", 2, 1, self.outputs // 2),
        )
        return panels.transpose(0, 1).reshape(1, x.shape[1], -1)


def _layer(inputs: _Inputs) -> Any:
    config = {"hidden_size": _WIDTH, "rms_norm_eps": 0}
    config |= {"num_key_value_heads": _HEADS, "num_attention_heads": _HEADS * _SHARE}
    weights: dict[str, Tensor] = defaultdict(lambda: torch.ones(1, 1))
    layer = Layer(weights, config, ModelSettings(), torch.float32)
    outputs = {"qkv": _WIDTH + 2 * _KEYS, "out": _WIDTH}
    for name, count in (outputs | {"gate_up": 2 * _INNER, "down": _WIDTH}).items():
        setattr(layer, name, _Product(inputs, name, count))
    return layer


def _norm(layer: Any, inputs: _Inputs, name: str) -> None:
    norm = getattr(layer, name)
    norm.weight, norm.epsilon = inputs(name, _WIDTH), inputs("epsilon")


def _rotation(layer: Any, inputs: _Inputs) -> tuple[Tensor, Tensor]:
    layer.heads, layer.size = inputs.count("heads", _HEADS), inputs.count("size", _SIZE)
    return inputs("cos", 1, _ROWS, _SIZE), inputs("sin", 1, _ROWS, _SIZE)


def _project(layer: Any, inputs: _Inputs) -> dict[str, Tensor]:
    x, rotation = inputs("x", 1, _ROWS, _WIDTH), _rotation(layer, inputs)
    layer.widths = [x.shape[2], *[layer.heads * layer.size] * 2]
    _norm(layer, inputs, "attention_norm")
    normed, flat = layer.project(x)
    heads = layer.to_heads(flat, rotation, rotation)
    names = "query", "key", "value", "normed", "flat_query", "flat_key", "flat_value"
    return dict(zip(names, (*heads, normed, *flat), strict=True))


def _globals(layer: Any, inputs: _Inputs) -> dict[str, Tensor]:
    flat = []
    for name, width in {"query": _WIDTH, "key": _KEYS, "value": _KEYS}.items():
        update = getattr(layer.for_globals, name)
        del update.a, update.b
        update.a = inputs(f"{name}_a", _RANK, _WIDTH)
        update.b = inputs(f"{name}_b", width, _RANK)
        flat.append(inputs(f"flat_{name}", 1, _ROWS, width))
    normed, rotation = inputs("normed", 1, _ROWS, _WIDTH), _rotation(layer, inputs)
    index = inputs.given("index", torch.tensor([[0, 2]]))
    heads = layer.project_globals(normed, flat, Slots(index, index), rotation)
    return dict(zip(("query", "key", "value"), heads, strict=True))


def _attend(layer: Any, inputs: _Inputs) -> dict[str, Tensor]:
    query = inputs("query", 1, _HEADS, _ROWS, _SHARE, _SIZE)
    key, value = (inputs(name, 1, _HEADS, 9, _SIZE) for name in ("key", "value"))
    return {"mixed": attention.attend(query, key, value, inputs("bias", 1, _ROWS, 9))}


def _finish(layer: Any, inputs: _Inputs) -> dict[str, Tensor]:
    _norm(layer, inputs, "mlp_norm")
    mixed = inputs("mixed", 1, _HEADS, _ROWS, _SHARE, _SIZE)
    return {"y": layer.finish(inputs("x", 1, _ROWS, _WIDTH), mixed)}


def _predict(layer: Any, inputs: _Inputs) -> dict[str, Tensor]:
    layer.norm = layer.mlp_norm
    _norm(layer, inputs, "norm")
    normed = layer.norm(inputs("x", 1, _ROWS, _WIDTH))
    return {"scores": _Product(inputs, "head", 22)(normed).log_softmax(-1)}


def _trace(part: Callable[[Any, _Inputs], dict[str, Tensor]], is_exact: bool) -> bytes:
    inputs = _Inputs(is_exact)
    outputs = part(_layer(inputs), inputs) | inputs.multiplied
    examples, layer = inputs.tensors, _layer(inputs)

    class Graph(nn.Module):
        def forward(self, *tensors: Tensor) -> tuple[Tensor, ...]:
            inputs.tensors = dict(zip(examples, tensors, strict=True))
            return tuple((part(layer, inputs) | inputs.multiplied).values())

    file: Any = io.BytesIO()
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            Graph(),
            tuple(examples.values()),
            file,
            input_names=list(examples),
            output_names=list(outputs),
            dynamic_axes={
                name: list(range(tensor.dim()))
                for name, tensor in (examples | outputs).items()
            },
            opset_version=17,
            dynamo=False,  # The other exporter fixes the number of heads.
        )
    return bytes(file.getvalue())


def graphs() -> dict[str, bytes]:
    """Return each graph, by the name of its file."""
    rough = _project, _globals, _attend, _finish, _predict
    return {f"{p.__name__[1:]}.onnx": _trace(p, False) for p in rough} | {
        f"exact{p.__name__}.onnx": _trace(p, True)
        for p in (_project, _finish, _predict)
    }


if __name__ == "__main__":
    for name, graph in graphs().items():
        (GRAPHS / name).write_bytes(graph)
