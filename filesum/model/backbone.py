"""Find a backbone's files: in a folder, in the hub's cache, or on the hub."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import Tokenizer

from filesum.errors import FilesumError
from filesum.model.inputs import Vocabulary
from filesum.model.settings import ModelSettings

_SHAPES = {"prefix-lm": "llama", "encoder-decoder": "roberta"}
# Each row is a set of files that is enough, in order of preference.
_LAYOUTS = (
    ("config.json", "tokenizer.json", "model.safetensors"),
    ("config.json", "vocab.json", "merges.txt", "model.safetensors"),
    ("config.json", "vocab.json", "merges.txt", "pytorch_model.bin"),
)


@dataclass(frozen=True)
class Backbone:
    """A pretrained model as it is published."""

    config: dict[str, Any]
    weights: dict[str, torch.Tensor]
    vocabulary: Vocabulary


def load_backbone(settings: ModelSettings) -> Backbone:
    """Read the backbone, downloading it first if this machine lacks it."""
    folder = locate(settings.backbone, settings.revision)
    try:
        config = json.loads((folder / "config.json").read_bytes())
        if (folder / "model.safetensors").exists():
            weights = load_file(folder / "model.safetensors")
        else:
            weights = torch.load(folder / "pytorch_model.bin", "cpu", weights_only=True)
    except (OSError, ValueError, RuntimeError, SafetensorError) as error:
        raise FilesumError(
            f"The backbone in {folder} is damaged ({error}). "
            "Delete it, and it is downloaded again."
        ) from error
    shape = _SHAPES[settings.architecture]
    if config.get("model_type") != shape or config.get("rope_scaling"):
        raise FilesumError(
            f"{settings.backbone} does not have the plain {shape} shape that the "
            f"{settings.architecture} architecture needs."
        )
    first, end = config["bos_token_id"], config["eos_token_id"]
    tokenizer = _tokenizer(folder)
    start = tokenizer.token_to_id('"""') if shape == "llama" else None
    return Backbone(config, weights, Vocabulary(tokenizer, first, start or first, end))


def locate(name: str, revision: str) -> Path:
    """Return the folder with the files. Once they are cached, nothing is sent."""
    if Path(name).is_absolute():
        if not _complete(Path(name)):
            raise FilesumError(f"{name} lacks one of {', '.join(_LAYOUTS[0])}.")
        return Path(name)
    import huggingface_hub

    try:
        cached = huggingface_hub.try_to_load_from_cache(
            name, "config.json", revision=revision
        )
        if isinstance(cached, str) and _complete(Path(cached).parent):
            return Path(cached).parent
        for files in _LAYOUTS:
            try:
                for file in files:
                    path = huggingface_hub.hf_hub_download(
                        name, file, revision=revision
                    )
            except huggingface_hub.errors.EntryNotFoundError:
                if files is _LAYOUTS[-1]:
                    raise
            else:
                break
    # The hub's client raises its own errors, and those of its HTTP library.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise FilesumError(
            f"Could not download the backbone {name} from huggingface.co: {cause} "
            "It is needed once. Check your connection, HTTPS_PROXY and "
            "HF_HUB_OFFLINE, set HF_ENDPOINT to a mirror, or copy the Hugging Face "
            "cache (HF_HOME) from a machine that has run filesum."
        ) from error
    return Path(path).parent


def _complete(folder: Path) -> bool:
    return any(all((folder / file).exists() for file in files) for files in _LAYOUTS)


def _tokenizer(folder: Path) -> Tokenizer:
    try:
        if (folder / "tokenizer.json").exists():
            tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
        else:
            from transformers import RobertaTokenizerFast

            tokenizer = RobertaTokenizerFast.from_pretrained(folder).backend_tokenizer
    except Exception as error:  # tokenizers raises nothing narrower.
        raise FilesumError(f"The tokenizer in {folder} is damaged: {error}") from error
    tokenizer.no_truncation()
    tokenizer.no_padding()
    tokenizer.encode_special_tokens = True  # "<|endoftext|>" in a file is only text.
    return tokenizer
