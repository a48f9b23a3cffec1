"""Both networks, held to transformers and to their own training pass."""

import pytest
import torch

from filesum.model import checkpoint, int8
from filesum.model.inputs import Encoded
from filesum.model.masks import collate
from filesum.model.settings import ModelSettings

from tiny import ACCELERATORS

CPU = torch.device("cpu")
SUMMARY = torch.tensor([[7, 8, 9], [10, 11, 12]])


def source(length):
    tokens = [3 + at * 37 % 190 for at in range(length)]
    return Encoded(tokens, [0, length // 2], list(range(1, length // 2, 5)))


def build(backbone, **settings):
    settings = ModelSettings(backbone=str(backbone), **settings)
    return checkpoint.build(settings, CPU, torch.float32).network.eval()


@pytest.fixture(params=["llama", "roberta"])
def network(request):
    """A network whose trained parts are not zero."""
    torch.manual_seed(0)
    kind = "prefix-lm" if request.param == "llama" else "encoder-decoder"
    backbone = request.getfixturevalue(request.param)[0]
    made = build(backbone, architecture=kind, window=16, decoder_layers=1)
    for name, parameter in made.named_parameters():
        if name.endswith(".b"):
            torch.nn.init.normal_(parameter, std=0.05)
    return made


@pytest.mark.parametrize("size", ["tiny", "real"])
@torch.no_grad()
def test_under_a_causal_mask_the_logits_are_those_of_transformers(request, size):
    if size == "tiny":
        backbone, reference = request.getfixturevalue("llama")
    else:
        from transformers import AutoModelForCausalLM

        from filesum.model.backbone import locate
        from filesum.training.recipe import load_recipe

        settings = load_recipe("default").model
        backbone = locate(settings.backbone, settings.revision)
        reference = AutoModelForCausalLM.from_pretrained(backbone, dtype=torch.float32)
    tokens = torch.tensor([source(40).tokens])
    # With one token of source, all of the sequence is causal.
    first = collate([Encoded(tokens[0, :1].tolist(), [0], [])], CPU)
    ours = build(backbone)(first, tokens[:, 1:])
    torch.testing.assert_close(ours, reference(tokens).logits[:, 1:], atol=2e-3, rtol=0)


@pytest.mark.parametrize("length", [50, 450])
@torch.no_grad()
def test_with_a_full_window_the_encoder_is_roberta(roberta, length):
    batch = collate([source(length), source(20)], CPU)
    network = build(roberta[0], architecture="encoder-decoder", window=999, budget=510)
    theirs = roberta[1].roberta(batch.tokens, batch.real.long()).last_hidden_state
    torch.testing.assert_close(
        network.encode(batch)[batch.real], theirs[batch.real], atol=1e-4, rtol=0
    )


@pytest.mark.parametrize("length", [60, 500])
@torch.no_grad()
def test_decoding_from_the_cache_equals_the_training_pass(network, length):
    inputs = [source(length), source(21)]
    expected = network(collate(inputs, CPU), SUMMARY)
    network.freeze()
    cache = network.prefill([collate([each], CPU) for each in inputs], 2, 3)
    for step in range(3):
        # The true candidate changes place with a decoy at every step.
        tokens = torch.full((2, 2), 99)
        tokens[:, step % 2] = SUMMARY[:, step]
        logits = network.decode(cache, tokens, torch.tensor([[1, 0], [1, 0]]))
        torch.testing.assert_close(
            logits[:, step % 2], expected[:, step], atol=1e-3, rtol=0
        )


def gradients(network, device=CPU):
    network.zero_grad()
    batch = collate([source(500), source(21)], device)
    network(batch, SUMMARY.to(device)).log_softmax(-1)[..., 5].sum().backward()
    return torch.cat([each.grad.flatten().cpu() for each in network.parameters()])


def test_checkpointing_leaves_the_gradients_as_they_are(network):
    expected = gradients(network)
    network.checkpointing = True
    torch.testing.assert_close(gradients(network), expected)


@pytest.mark.parametrize(
    ("capability", "vnni", "pays"),
    [
        ("AVX2", False, True),
        ("AVX512", False, False),
        ("AVX512", True, True),
        ("DEFAULT", False, False),
    ],
)
def test_int8_is_used_only_where_it_is_quicker(monkeypatch, capability, vnni, pays):
    monkeypatch.setattr(int8, "_HAS_VNNI", vnni)
    monkeypatch.setattr(torch.backends.cpu, "get_cpu_capability", lambda: capability)
    assert int8.pays(CPU) == pays


@pytest.mark.skipif(not torch.cpu._is_avx2_supported(), reason="not x86")
def test_the_avx2_product_does_not_overflow(monkeypatch):
    monkeypatch.setattr(int8, "_HAS_VNNI", False)
    weight = torch.cat([torch.ones(8, 64), -torch.ones(8, 64)])
    rows = torch.cat([torch.ones(1, 3, 64), -torch.ones(1, 3, 64)], 1)
    product = int8.Int8Product(weight, rows[0])
    torch.testing.assert_close(product(rows), rows @ weight.T)


def test_int8_gradients_point_the_same_way(llama):
    network = build(llama[0])
    exact = gradients(network)
    int8.use_int8(network, lambda: network(collate([source(60)], CPU), SUMMARY[:1]))
    rough = gradients(network)
    assert not torch.equal(exact, rough)
    assert torch.cosine_similarity(exact, rough, 0) > 0.98


@pytest.mark.parametrize("device", ACCELERATORS)
def test_an_accelerator_agrees_with_the_cpu(network, device):
    expected = gradients(network)
    found = gradients(network.to(device), torch.device(device))
    torch.testing.assert_close(found, expected, atol=1e-2, rtol=1e-2)
