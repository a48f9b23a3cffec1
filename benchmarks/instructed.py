"""Score an instruction-tuned model of the backbone's size on the same job.

    python benchmarks/instructed.py CORPUS [--split test] [--files 100]

It reads the same path and condensed source as filesum in the cold setting, and
decodes greedily. Its answer's first sentence is scored. The files are those of
``filesum eval --min-lines 100 --limit FILES``.
"""

import argparse

from transformers import pipeline

from filesum.model.backbone import load_backbone
from filesum.model.inputs import encode
from filesum.model.settings import read_manifest, shipped
from filesum.sentences import first_sentence
from filesum.training.datasets import load_data
from filesum.training.evaluate import as_source, cells, sample
from filesum.training.metrics import METRICS, interval
from filesum.training.targets import reshape

PROMPT = "```python\n{}\n```\n\nSay in one short sentence what this Python file is for."
OPENING = "This module provides"  # Its answer is begun for it, then cut off again.


def main() -> None:
    """Print each answer, then the scores."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus")
    parser.add_argument("--split", default="test")
    parser.add_argument("--files", type=int)
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    options = parser.parse_args()
    pairs = load_data(options.corpus, (options.split,)).splits[options.split]
    settings = read_manifest(shipped()["small"]).model
    vocabulary = load_backbone(settings).vocabulary
    chat = pipeline("text-generation", options.model, dtype="float32")
    answers = []
    for pair in sample(pairs, 100, options.files):
        tokens = encode(as_source(pair, "cold"), vocabulary, settings).tokens
        question = PROMPT.format(vocabulary.tokenizer.decode(tokens[1:]))
        turns = [
            {"role": "user", "content": question},
            {"role": "assistant", "content": OPENING},
        ]
        said = chat(turns, max_new_tokens=32, do_sample=False)[0]["generated_text"]
        sentence = first_sentence(said[-1]["content"])
        line = reshape(sentence) or sentence.removeprefix(OPENING).strip()
        answers.append((line, pair.summary))
        print(f"{pair.path}: {line!a}", flush=True)
    scores = {n: interval([m(*each) for each in answers]) for n, m in METRICS.items()}
    print(f"{len(answers)} files: {cells(scores)}")


if __name__ == "__main__":
    main()
