"""Networks and inputs of the shipped shape, for timing with nothing downloaded."""

import torch

from filesum.model import devices
from filesum.model.inputs import Encoded
from filesum.model.settings import ModelSettings
from filesum.model.transformer import PrefixLM

WIDTH, INNER, KEYS = 576, 1536, 192
SHAPES = {
    "self_attn.q_proj": (WIDTH, WIDTH),
    "self_attn.k_proj": (KEYS, WIDTH),
    "self_attn.v_proj": (KEYS, WIDTH),
    "self_attn.o_proj": (WIDTH, WIDTH),
    "mlp.gate_proj": (INNER, WIDTH),
    "mlp.up_proj": (INNER, WIDTH),
    "mlp.down_proj": (WIDTH, INNER),
    "input_layernorm": (WIDTH,),
    "post_attention_layernorm": (WIDTH,),
}
CONFIG = {
    "hidden_size": WIDTH,
    "num_attention_heads": 9,
    "num_key_value_heads": 3,
    "rms_norm_eps": 1e-5,
    "rope_theta": 1e5,
}


def network(layers: int, device: torch.device, attention: str = "sparse") -> PrefixLM:
    """Return real-sized layers with random weights, and a tiny vocabulary."""
    shapes = {"model.norm": (WIDTH,), "model.embed_tokens": (64, WIDTH)} | {
        f"model.layers.{index}.{name}": shape
        for index in range(layers)
        for name, shape in SHAPES.items()
    }
    return PrefixLM(
        {f"{name}.weight": torch.randn(shape) / 30 for name, shape in shapes.items()},
        CONFIG | {"num_hidden_layers": layers},
        ModelSettings(attention=attention),
        devices.choose_dtype(device),
    ).to(device)


def source(length: int) -> Encoded:
    """Return an input whose G and I are as full as the default caps allow."""
    names = [*range(1, length, 4)][:: -(-length // 4 // 768)][:768]
    return Encoded([1] * length, [*range(0, length, length // 64)], names)
