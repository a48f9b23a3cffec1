"""The backbone in transformers and in llama.cpp, for timing at equal tokens."""

import json
import time
from pathlib import Path

import ml_dtypes  # noqa: F401  (It teaches numpy bfloat16.)
import numpy as np
import safetensors.numpy

from measuring import run


def transformers_seconds(backbone: Path, inputs: list[list[int]], new: int) -> float:
    """Return the CPU time of one batch, in the precision that is quickest here."""
    import torch
    from transformers import AutoModelForCausalLM

    from filesum.model.devices import choose_dtype

    dtype = choose_dtype(torch.device("cpu"))
    model = AutoModelForCausalLM.from_pretrained(backbone, dtype=dtype)
    for given in (torch.tensor(inputs)[:1, :16], torch.tensor(inputs)):
        began = time.process_time()
        mask = torch.ones_like(given)
        model.generate(
            given, attention_mask=mask, min_new_tokens=new, max_new_tokens=new
        )
    return time.process_time() - began


def llama_seconds(
    program: Path, model: Path, count: int, length: int, new: int
) -> float:
    """Return the CPU time of ``llama-batched-bench``, less that of its start."""
    command = program, "-m", model, "-t", 1, "-tb", 1, "-c", count * (length + 256)
    command += "-npl", count
    idle = run(*command, "-npp", 1, "-ntg", 0)
    return run(*command, "-npp", length, "-ntg", new).cpu - idle.cpu


def write_gguf(backbone: Path, path: Path, kind: str) -> Path:
    """Write the weights as "F16" or "Q8_0", with no tokenizer: they are only timed."""
    import gguf

    config = json.loads((backbone / "config.json").read_text())
    writer = gguf.GGUFWriter(path, "llama")
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_vocab_size(config["vocab_size"])
    writer.add_tokenizer_model("none")
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in safetensors.numpy.load_file(
        backbone / "model.safetensors"
    ).items():
        form = gguf.GGMLQuantizationType[kind if tensor.ndim == 2 else "F32"]
        data = gguf.quantize(tensor.astype(np.float32), form)
        writer.add_tensor(names.get_name(name, [".weight"]), data, raw_dtype=form)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return path
