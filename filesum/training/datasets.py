"""Find the data that ``--data`` names: FILE-CS, a folder of pairs, or a repository."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from filesum.errors import FilesumError
from filesum.project.config import git_top
from filesum.training import corpus
from filesum.training.pairs import SPLITS, Data, read_splits, split_files
from filesum.training.projects import read_project

FILE_CS = "huangyx353/FILE-CS"
FEWEST_PAIRS = 20
_REPOSITORY_MIN_LINES = 10
_CHOICES = (
    "--data takes file-cs, a folder with train, dev and test as .pkl or .jsonl "
    "(`filesum dataset` builds one), or a git repository."
)


def load_data(name: str, splits: tuple[str, ...] = SPLITS) -> Data:
    """Read the given splits of a data set."""
    folder = Path(name)
    if name == "file-cs":
        return read_splits(name, {split: _download(f"{split}.pkl") for split in splits})
    if folder.is_dir() and (files := split_files(folder)):
        return read_splits(
            folder.resolve().name, {s: files[s] for s in splits if s in files}
        )
    if folder.is_dir() and git_top(folder.resolve()):
        return _from_repository(folder)
    raise FilesumError(f"{name} holds no data that filesum knows. {_CHOICES}")


def _download(file: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        return Path(hf_hub_download(FILE_CS, file, repo_type="dataset"))
    # The hub's client raises its own errors, and those of its HTTP library.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise FilesumError(
            f"Could not fetch {FILE_CS} from huggingface.co: {cause} {_CHOICES}"
        ) from error


def _from_repository(folder: Path) -> Data:
    """Hold back a tenth of the files to stop on, and a fifth to score on."""
    project = read_project(folder)
    pairs = corpus.distinct(corpus.extract(project, _REPOSITORY_MIN_LINES, Counter()))
    if len(pairs) < FEWEST_PAIRS:
        raise FilesumError(
            f"{folder} has too few module docstrings to learn from: {len(pairs)} are "
            f"usable, and it takes {FEWEST_PAIRS}. The shipped model already follows "
            "the docstrings of a file's neighbours."
        )
    test, dev = len(pairs) // 5, len(pairs) // 5 + len(pairs) // 10
    held_back = {pair.summary for pair in pairs[:dev]}
    # As neighbours, the held-back summaries would leak into training.
    train = [
        replace(
            pair, neighbours=tuple(n for n in pair.neighbours if n[1] not in held_back)
        )
        for pair in pairs[dev:]
    ]
    splits = {"train": train, "dev": pairs[test:dev], "test": pairs[:test]}
    return Data(project.name, splits, is_repository=True)
