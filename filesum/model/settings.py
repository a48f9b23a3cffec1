"""What a checkpoint says about its model. Reading it needs no torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from filesum.errors import FilesumError
from filesum.languages import PYTHON
from filesum.languages.record import Language
from filesum.project.tables import checked

FORMAT = 1
SHIPPED = Path(__file__).parent / "weights"
SETTINGS_FILE = "settings.json"
WEIGHTS_FILE = "weights.safetensors"
MAX_BUDGET = 16384
LEAST_RIGHT, MOST_WRONG = 0.7, 0.05  # In a language that needs no warning.
SUMMARIES, SEARCH, CLONES = TASKS = "summaries", "search", "clones"
# The settings that only choose among lines. They are fitted after training.
JUDGING = (
    "guard_topic",
    "certainty",
    "confidence_slope",
    "confidence_offset",
    "fit_scale",
    "min_confidence",
)


@dataclass(frozen=True)
class ModelSettings:
    """The model's shape, and how its inputs are built and its outputs decoded."""

    task: str = field(default=SUMMARIES, metadata={"choices": TASKS})
    architecture: str = field(
        default="prefix-lm", metadata={"choices": ("prefix-lm", "encoder-decoder")}
    )
    backbone: str = "HuggingFaceTB/SmolLM2-135M"
    revision: str = "main"
    attention: str = field(default="sparse", metadata={"choices": ("sparse", "dense")})
    # "backward" suits a backbone that was pretrained so. Only the rows of G look ahead.
    direction: str = field(default="both", metadata={"choices": ("both", "backward")})
    window: int = 128
    global_tokens: int = field(default=64, metadata={"least": 0})
    identifier_tokens: int = field(default=768, metadata={"least": 0})
    random_tokens: bool = False
    global_projections: str = field(
        default="low-rank", metadata={"choices": ("low-rank", "full", "none")}
    )
    global_rank: int = 8
    lora_rank: int = 16
    decoder_layers: int = 6
    budget: int = field(default=256, metadata={"least": 32, "most": MAX_BUDGET})
    summary_tokens: int = 32
    context: bool = True  # Whether the path and the neighbours are part of the input.
    input_version: int = field(default=1, metadata={"most": 2})
    beam: int = 4
    # Whether a word that one neighbour has, and the file lacks, is forbidden.
    guard_topic: bool = True
    # Lines are ranked by their certainty: the mean or the total log-probability of
    # their tokens. Confidence is sigmoid(slope * certainty + offset).
    certainty: str = field(default="mean", metadata={"choices": ("mean", "total")})
    confidence_slope: float = 1.0
    confidence_offset: float = field(default=0.0, metadata={"least": -1e9})
    # `check --semantic` divides log-probabilities by this, so its thresholds hold.
    fit_scale: float = field(default=1.0, metadata={"least": 0.01})
    min_confidence: float = field(default=0.0, metadata={"most": 1})


@dataclass(frozen=True)
class Grade:
    """The shares of one language's graded lines that were right, and wrong."""

    right: float = field(default=0.0, metadata={"most": 1})
    wrong: float = field(default=1.0, metadata={"most": 1})


@dataclass(frozen=True)
class Manifest:
    """A checkpoint's ``settings.json``."""

    model: ModelSettings
    weights_sha256: str
    trained_on: list[dict[str, Any]]  # One entry for each run that led to the weights.
    languages: dict[str, Grade] = field(default_factory=dict)  # By name.

    def doubt(self, language: Language) -> str:
        """Say why the lines in a language need more care than usual, if they do."""
        grade = self.languages.get(language.NAME)
        advice = "read each line before you commit it"
        if language is PYTHON:
            return ""
        if not grade:
            return (
                f"these weights have no grade in {language.TITLE}, and may never have "
                f"seen it: {advice}"
            )
        if grade.right >= LEAST_RIGHT and grade.wrong <= MOST_WRONG:
            return ""
        return (
            f"these weights fall short in {language.TITLE}, where {grade.right:.0%} of "
            f"the graded lines were right and {grade.wrong:.0%} wrong: {advice}"
        )

    def to_json(self) -> str:
        """Return the text of the file."""
        stored = {"format": FORMAT, **asdict(self)}
        if not self.languages:
            del stored["languages"]
        return json.dumps(stored, indent=2) + "\n"


def shipped() -> dict[str, Path]:
    """Return the folder of each model that comes with filesum, by name."""
    others = sorted(path.parent for path in SHIPPED.glob(f"*/{SETTINGS_FILE}"))
    return {"default": SHIPPED} | {folder.name: folder for folder in others}


def read_manifest(folder: Path, task: str | None = SUMMARIES) -> Manifest:
    """Read and check the settings of a checkpoint for ``task``. None takes any."""
    path = folder / SETTINGS_FILE
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise FilesumError(
                f"{path} has format {stored['format']!r}, and this filesum reads "
                f"format {FORMAT}. Upgrade filesum."
            )
        model = ModelSettings(**checked(ModelSettings, stored["model"], str(path)))
        if task not in (None, model.task):
            raise FilesumError(
                f"{folder} was trained for {model.task}, not for {task}. Give one that "
                f"`filesum train --task {task}` wrote, or score this one with "
                f"`filesum eval --task {model.task}`."
            )
        grades = {
            name: Grade(**checked(Grade, grade, f"{path}: {name}"))
            for name, grade in stored.get("languages", {}).items()
        }
        runs = list(stored["trained_on"])
        return Manifest(model, stored["weights_sha256"], runs, grades)
    except OSError as error:
        raise FilesumError(
            f"{folder} is not a checkpoint: cannot read {SETTINGS_FILE} "
            f"({error.strerror}). Give a folder that `filesum train` wrote."
        ) from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise FilesumError(
            f"{path} is damaged ({error!r}). Restore it, or train again."
        ) from error
