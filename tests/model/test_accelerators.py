"""The commands on a GPU, held to what they do on the CPU."""

import json

import pytest
import torch
from safetensors.torch import load_file

from filesum.model import checkpoint, generate
from filesum.model.choice import rank
from filesum.model.inputs import Source
from filesum.model.settings import read_manifest

import tiny

on_each = pytest.mark.parametrize("device", tiny.ACCELERATORS)


def lines(folder, model, data, device):
    folder.run("eval", f"--data={data}", f"--model={model}", f"--device={device}")
    rows = folder.read("filesum-eval/predictions.jsonl").splitlines()
    return [json.loads(row)["lines"]["model"] for row in rows]


@on_each
def test_the_lines_are_those_of_the_cpu(folder, trained, data, device):
    expected = lines(folder, trained, data, "cpu")
    assert len(set(expected)) > 12
    assert lines(folder, trained, data, device) == expected


@on_each
@pytest.mark.parametrize(
    ("recipe", "backbone", "rate"),
    [("default", "llama", 0.01), ("paper", "roberta", 0.003)],
)
def test_weights_trained_there_work_on_either_device(
    request, folder, data, device, recipe, backbone, rate
):
    flags = tiny.quick(
        request.getfixturevalue(backbone)[0],
        model_decoder_layers=1,
        model_summary_tokens=16,
        training_precision="auto",
        training_learning_rate=rate,
        training_steps=250,
        training_eval_every=125,
    )
    train = "train", f"--recipe={recipe}", f"--data={data}", "--output=run", *flags
    assert folder.run(*train, f"--device={device}").exit_code == 0
    for where in (device, "cpu"):
        folder.write({"m.py": tiny.rows()[0]["code"]})
        folder.run("summarize", "--model=run", "--min-lines=0", f"--device={where}")
        assert folder.read("m.py").startswith('"""Parse each invoice record."""\n')


@on_each
@pytest.mark.parametrize("on_cpu_first", [False, True])
def test_a_paused_run_resumes_there(folder, llama, data, device, on_cpu_first):
    train = "train", f"--data={data}", *tiny.quick(llama[0])
    folder.run(*train, "--output=whole")
    first = "cpu" if on_cpu_first else device
    folder.run(*train, "--output=paused", "--max-steps=5", f"--device={first}")
    folder.run(*train, "--output=paused", "--resume", f"--device={device}")
    whole, paused = (
        load_file(folder / name / "weights.safetensors") for name in ("whole", "paused")
    )
    torch.testing.assert_close(paused, whole, atol=2e-3, rtol=0)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="no cuda device")
def test_a_batch_that_does_not_fit_is_halved(trained):
    device = torch.device("cuda", 0)
    model = checkpoint.load(trained, read_manifest(trained).model, device, "fp32")
    sources = [Source(row["code"], row["path"]) for row in tiny.rows()] * 20

    def best():
        found = generate.generate(model, sources, [80] * len(sources))
        return [rank(each)[0].text for each in found]

    torch.cuda.reset_peak_memory_stats()
    expected = best()
    idle, peak = torch.cuda.memory_allocated(), torch.cuda.max_memory_allocated()
    torch.cuda.empty_cache()
    failures = torch.cuda.memory_stats()["num_ooms"]
    room = torch.cuda.memory_reserved() + (peak - idle) / 2
    torch.cuda.set_per_process_memory_fraction(room / torch.cuda.mem_get_info()[1])
    try:
        assert best() == expected
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert torch.cuda.memory_stats()["num_ooms"] > failures
