"""Time the model beside the same backbone in transformers and llama.cpp.

    python benchmarks/model_speed.py FOLDER [--gguf FILE] [--files 16 16] [--whole 30]

FOLDER holds real Python files, and is only read. At equal tokens each system reads
the same inputs and decodes 12 tokens greedily; loading is not counted. A whole run
is a new process, on copies of the files with their module docstrings removed.
"""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from filesum.cli.process import keep_freed_memory
from filesum.languages.python import parsing
from filesum.model import backbone, checkpoint, devices
from filesum.model.inputs import Encoded, Source, encode
from filesum.model.runtime import Runtime
from filesum.model.settings import SHIPPED, read_manifest
from filesum.training.corpus import shuffled

from measuring import FILESUM, machine, run, typical

NEW_TOKENS = 12
SETTINGS = read_manifest(SHIPPED).model
CPU = torch.device("cpu")
System = Callable[[list[Encoded]], None]


def ours(model: Runtime) -> System:
    """Return filesum's prefill and decode, without its search."""

    def read(inputs: list[Encoded]) -> None:
        decoding = model.prefill(inputs, 1, NEW_TOKENS)
        tokens = np.full((len(inputs), 1), model.vocabulary.start)
        for _ in range(NEW_TOKENS):
            tokens = decoding.step(tokens, tokens * 0).argmax(-1)

    return read


def with_transformers() -> System:
    """Return transformers' generate, in the precision that is quickest here."""
    from transformers import AutoModelForCausalLM

    folder = backbone.locate(SETTINGS.backbone, SETTINGS.revision)
    model = AutoModelForCausalLM.from_pretrained(
        folder, dtype=devices.choose_dtype(CPU)
    )

    def read(inputs: list[Encoded]) -> None:
        for each in inputs:
            given = torch.tensor([each.tokens])
            model.generate(given, min_new_tokens=NEW_TOKENS, max_new_tokens=NEW_TOKENS)

    return read


def with_llama_cpp(gguf: Path) -> System:
    """Return llama.cpp, on all cores and otherwise with its defaults."""
    from llama_cpp import Llama

    threads = torch.get_num_threads()
    model = Llama(str(gguf), n_ctx=4200, n_threads=threads, verbose=False)

    def read(inputs: list[Encoded]) -> None:
        for each in inputs:
            model.reset()
            stream = model.generate(each.tokens, temp=0)
            for _ in range(NEW_TOKENS):
                next(stream)

    return read


def equal_tokens(codes: list[str], counts: list[int], gguf: Path | None) -> None:
    """Print the seconds for one input of 512 tokens, and of 4,096."""
    model = checkpoint.load(SHIPPED, SETTINGS, CPU)
    keep_freed_memory()
    systems = {"filesum": ours(model), "transformers": with_transformers()}
    systems |= {"llama.cpp": with_llama_cpp(gguf)} if gguf else {}
    for budget, count in zip((512, 4096), counts, strict=True):
        settings, times = replace(SETTINGS, budget=budget), {}
        longest = sorted(codes, key=len)[-count:]
        inputs = [encode(Source(code), model.vocabulary, settings) for code in longest]
        for name, read in systems.items():
            read([Encoded(inputs[0].tokens[:32], [0], [])])
            began = time.perf_counter()
            read(inputs)
            times[name] = (time.perf_counter() - began) / count
        mean = sum(len(each.tokens) for each in inputs) / count
        cells = " | ".join(f"{name} {each:.2f} s" for name, each in times.items())
        ratio = min(times[name] for name in [*times][1:]) / times["filesum"]
        print(f"| {count} x {mean:.0f} tokens | {cells} | {ratio:.2f}x |", flush=True)


def peer_process(folder: Path) -> None:
    """Let transformers read each file, up to 4,096 tokens."""
    from tokenizers import Tokenizer

    files = backbone.locate(SETTINGS.backbone, SETTINGS.revision)
    tokenizer = Tokenizer.from_file(str(files / "tokenizer.json"))
    inputs = [tokenizer.encode(p.read_text()).ids[:4096] for p in folder.glob("*/*.py")]
    with_transformers()([Encoded(tokens, [], []) for tokens in inputs])
    print(sum(map(len, inputs)))


def whole_runs(files: dict[Path, str], scratch: Path) -> None:
    """Print what a user waits for."""
    for number, (path, code) in enumerate(files.items()):
        (copy := scratch / str(number) / path.name).parent.mkdir()
        copy.write_text(code)
    command = FILESUM, "summarize", "--diff", "--min-confidence=0"
    first, again = (run(*command, folder=scratch, cache=scratch) for _ in range(2))
    peer = run(sys.executable, __file__, scratch, "--be-the-peer")
    one = typical(*command, "0", folder=scratch)
    torch_alone = typical(sys.executable, "-c", "import torch")
    tokens = int(peer.output.split()[-1]) / len(files)
    print(
        f"{len(files)} files: filesum {first.seconds:.1f} s and {first.megabytes:.0f} "
        f"MB; transformers {peer.seconds:.1f} s, {peer.seconds / first.seconds:.1f}x, "
        f"reading {tokens:.0f} tokens a file to our {SETTINGS.budget}\n"
        f"from the cache: {again.seconds:.2f} s, {first.seconds / again.seconds:.0f}x\n"
        f"one file: {one:.1f} s, {one / torch_alone:.1f}x `import torch`"
    )


def main() -> None:
    """Run the benchmark."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--gguf", type=Path, help="the backbone, for llama.cpp")
    parser.add_argument("--files", type=int, nargs=2, default=[16, 16])
    parser.add_argument("--whole", type=int, default=30)
    parser.add_argument("--be-the-peer", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.be_the_peer:
        return peer_process(options.folder)
    print(machine())
    paths = sorted(options.folder.rglob("*.py"), key=lambda path: shuffled(path.name))
    codes = {
        p: parsing.without_docstring(parsing.decode(p.read_bytes())) for p in paths
    }
    long = [(path, code) for path, code in codes.items() if code.count("\n") >= 100]
    with tempfile.TemporaryDirectory() as scratch:
        whole_runs(dict(long[: options.whole]), Path(scratch))
    equal_tokens(list(codes.values()), options.files, options.gguf)


if __name__ == "__main__":
    main()
