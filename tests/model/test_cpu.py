"""The runtime without torch, held to the torch model."""

import inspect
from dataclasses import replace

import numpy as np
import pytest
import torch

from filesum.model import checkpoint, engines
from filesum.model.adapter import read_adapter
from filesum.model.backbone import load_backbone
from filesum.model.cpu import engine, export, merge, tiles
from filesum.model.cpu.network import Model
from filesum.model.inputs import Source, encode
from filesum.model.runtime import target
from filesum.model.settings import ModelSettings, read_manifest, shipped

from tiny import encoded, randomised

CPU = torch.device("cpu")
SHAPES = [
    {"direction": direction, **other}
    for direction in ("both", "backward")
    for other in (
        {"global_projections": "low-rank"},
        {"global_projections": "full"},
        {"global_projections": "none"},
        {"attention": "dense"},
    )
]
INPUTS = [encoded(600, 60, 130), encoded(23, 3, 9), encoded(1, 0, 0)]


def unrounded(folder, settings):
    base = load_backbone(settings)
    layers, ends = merge.merged(base, read_adapter(folder), settings, folder)
    return Model(base.config, list(layers), ends, base.vocabulary, settings, "exact_")


def decoded(model, inputs):
    """Return the scores of 12 steps whose candidates branch and change places."""
    chance = np.random.default_rng(0)
    decoding, steps = model.prefill(inputs, 3, 12), []
    for _ in range(12):
        move = chance.integers(3, 200, (1, 3)), chance.integers(0, 3, (1, 3))
        steps.append(decoding.step(*(each.repeat(len(inputs), 0) for each in move)))
    return np.stack(steps, 1)


def divergence(exact, rough):
    return (np.exp(exact) * (exact - rough)).sum(-1).mean()


@pytest.mark.parametrize("shape", SHAPES, ids=lambda shape: "-".join(shape.values()))
def test_every_kind_of_checkpoint_agrees_with_torch(llama, tmp_path, shape):
    settings = ModelSettings(backbone=str(llama[0]), window=16, **shape)
    folder = randomised(tmp_path, settings)
    reference = checkpoint.load(folder, settings, CPU, "fp32")
    expected, exact = decoded(reference, INPUTS), unrounded(folder, settings)
    np.testing.assert_allclose(decoded(exact, INPUTS), expected, atol=2e-4)
    asked = INPUTS[0], [7, 8, 9, 2]
    assert exact.likelihood(*asked) == pytest.approx(
        reference.likelihood(*asked), abs=1e-3
    )
    rough = decoded(engines.load(folder, settings, "cpu"), INPUTS)
    assert 0 < divergence(expected, rough) < 0.005


@pytest.mark.parametrize("name", shipped())
def test_int8_keeps_the_predictions_of_each_shipped_model(name):
    folder = shipped()[name]
    settings = replace(read_manifest(folder).model, budget=128)
    model = engines.load(folder, settings, "cpu")
    code = inspect.getsource(tiles)
    source = encode(Source(code, "model/tiles.py"), model.vocabulary, settings)
    tokens = target("Split the attention mask into tiles of rows.", model)

    def scores(model):
        decoding, first = model.prefill([source], 1, 16), np.zeros((1, 1), np.int64)
        given = model.vocabulary.start, *tokens[:-1]
        return np.stack([decoding.step(first + each, first) for each in given])

    expected = scores(checkpoint.load(folder, settings, CPU, "fp32"))
    assert divergence(expected, scores(model)) < 0.01
    narrow = replace(model, shared=model.shared | engine.rounding(7))  # As on AVX2.
    assert divergence(expected, scores(narrow)) < 0.02


def test_a_files_scores_do_not_depend_on_its_batch(trained):
    model = engines.load(trained, read_manifest(trained).model, "cpu")
    for source, scores in zip(INPUTS, decoded(model, INPUTS), strict=True):
        np.testing.assert_array_equal(decoded(model, [source])[0], scores)


def test_the_files_that_are_kept_go_on_as_before(trained):
    model = engines.load(trained, read_manifest(trained).model, "cpu")
    every, some = (model.prefill(INPUTS, 2, 4) for _ in range(2))
    move = np.array([[5, 6], [7, 8], [9, 10]]), np.array([[1, 0], [0, 0], [1, 1]])
    for decoding in (every, some, every, some):
        decoding.step(*move)
    some.keep([0, 2])
    found = some.step(*(each[[0, 2]] for each in move))
    np.testing.assert_array_equal(found, every.step(*move)[[0, 2]])


@pytest.mark.parametrize("direction", ["both", "backward"])
def test_the_mask_of_a_long_source_grows_linearly(direction):
    def pairs(length):
        parts = tiles.tiles(
            encoded(length, 63, 768), ModelSettings(direction=direction)
        )
        return sum(tile.bias.size for tile in parts)

    assert pairs(8192) < 2.1 * pairs(4096) < 4096**2 / 3


def test_the_shipped_graphs_are_those_of_the_torch_model():
    import onnx

    def content(data):
        graph = onnx.load_from_string(data).graph
        return list(graph.node), [each.name for each in (*graph.input, *graph.output)]

    stored = {p.name: content(p.read_bytes()) for p in engine.GRAPHS.iterdir()}
    fresh = {name: content(data) for name, data in export.graphs().items()}
    assert stored == fresh, "Run: python -m filesum.model.cpu.export"
