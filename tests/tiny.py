"""Backbones of the real shapes but a tiny size, and pairs that they can learn."""

import json
import random
from functools import cache

import pytest
import torch
from tokenizers import ByteLevelBPETokenizer

from filesum.model import checkpoint
from filesum.model.inputs import Encoded

from support import code

THINGS = ["invoice", "ticket", "parcel", "sensor", "recipe", "wallet"]
ACTIONS = {"parse": "Parse", "store": "Store", "render": "Render", "check": "Check"}
ACCELERATORS = [
    pytest.param(name, marks=pytest.mark.skipif(not there, reason=f"no {name} device"))
    for name, there in {
        "cuda": torch.cuda.is_available(),
        "mps": torch.backends.mps.is_available(),
    }.items()
]


def rows():
    return [
        {
            "code": code(f"{action}_{thing}", thing.title()),
            "summary": f"{verb} each {thing} record.",
            "project": thing,
            "path": f"shop/{action}_{thing}.py",
        }
        for thing in THINGS
        for action, verb in ACTIONS.items()
    ]


def write_data(folder):
    folder.mkdir(exist_ok=True)
    for split, members in {"train": rows(), "dev": rows()[::5], "test": rows()}.items():
        text = "".join(json.dumps(row) + "\n" for row in members)
        (folder / f"{split}.jsonl").write_text(text)
    return folder


@cache
def tokenizer():
    made = ByteLevelBPETokenizer()
    texts = [text for row in rows() for text in row.values()] + ['"""'] * 9
    special = ["<s>", "<pad>", "</s>"]
    made.train_from_iterator(texts, 400, special_tokens=special, show_progress=False)
    return made


def backbone(folder, shape):
    """Save a random llama or roberta, and return transformers' own model of it."""
    import transformers

    torch.manual_seed(0)
    shared = {
        "vocab_size": tokenizer().get_vocab_size(),
        "hidden_size": 64,
        "intermediate_size": 96,
        "num_hidden_layers": 2,
        "num_attention_heads": 4,
        "initializer_range": 0.1,
        "bos_token_id": 0,
        "pad_token_id": 1,
        "eos_token_id": 2,
    }
    if shape == "llama":
        config = transformers.LlamaConfig(**shared, num_key_value_heads=2)
        model = transformers.LlamaForCausalLM(config)
    else:
        config = transformers.RobertaConfig(**shared, hidden_dropout_prob=0.0)
        model = transformers.RobertaForMaskedLM(config)
    model.save_pretrained(folder)
    tokenizer().save(str(folder / "tokenizer.json"))
    return model.eval()


def encoded(length, globals_, identifiers):
    chance = random.Random(length)
    chosen = chance.sample(range(1, length), min(globals_ + identifiers, length - 1))
    tokens = [chance.randrange(3, 200) for _ in range(length)]
    return Encoded(tokens, [0, *sorted(chosen[:globals_])], sorted(chosen[globals_:]))


def randomised(folder, settings):
    """Save a checkpoint whose trained parts are all far from zero."""
    torch.manual_seed(0)
    network = checkpoint.build(settings, torch.device("cpu"), torch.float32).network
    for name, parameter in network.named_parameters():
        if name.endswith(".b"):
            torch.nn.init.normal_(parameter, std=0.05)
    checkpoint.save(folder, network.state_dict(), settings, [])
    return folder


def flags(**settings):
    """Return `--set` flags; `model_window=8` stands for model.window=8."""
    return [
        f"--set={key.replace('_', '.', 1)}={json.dumps(value)}"
        for key, value in settings.items()
    ]


def quick(backbone_folder, **settings):
    """Return the flags of a short run on a tiny backbone."""
    defaults = {
        "model_backbone": str(backbone_folder),
        "model_budget": 96,
        "model_window": 16,
        "training_budgets": [],
        "training_precision": "fp32",
        "training_learning_rate": 0.01,
        "training_steps": 8,
        "training_eval_every": 4,
        "training_patience": 99,
    }
    return ["--from-scratch", "--device=cpu", *flags(**defaults | settings)]
