"""Ask the model about files, each in the context of its folder."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

from filesum.languages import language_of
from filesum.model.choice import Suggestion
from filesum.model.inputs import Source
from filesum.model.summarizer import Request, Summarizer
from filesum.project.cache import Cache
from filesum.project.config import Config
from filesum.project.discovery import File
from filesum.project.loading import folder_texts
from filesum.project.observer import Observer
from filesum.sentences import first_sentence
from filesum.summaries.neighbours import Folder

# Enough files to decode efficiently, and few enough that Ctrl-C loses little.
FILES_AT_ONCE = 24

T = TypeVar("T")


@dataclass(frozen=True)
class Question:
    """A file as it was read, and the neighbours that go with it."""

    file: File
    data: bytes
    neighbours: tuple[tuple[str, str], ...]


class Suggester:
    """Knows each folder's summaries, and loads each checkpoint at most once."""

    def __init__(self, cache: Cache, observer: Observer) -> None:
        self._cache, self._observer = cache, observer
        self._folders: dict[Path, Folder] = {}
        self._summarizers: dict[tuple[object, ...], Summarizer] = {}

    def summaries(self, folder: Path) -> dict[str, str]:
        """Return the summary of each file in a folder, by file name."""
        return self._folder(folder).summaries

    def neighbours(self, file: File) -> tuple[tuple[str, str], ...]:
        """Return the neighbours that the model would be shown now."""
        return self._folder(file.path.parent).neighbours(file.path.name)

    def min_confidence(self, file: File) -> float:
        """Return the user's threshold, or else the checkpoint's."""
        if file.config.min_confidence is not None:
            return file.config.min_confidence
        return self.summarizer(file).settings.min_confidence

    def answer(self, questions: Sequence[Question]) -> list[Suggestion]:
        """Return a suggestion for each question."""
        answers: dict[int, Suggestion] = {}
        groups: dict[Summarizer, dict[int, Request]] = {}
        for at, question in enumerate(questions):
            file, nearby = question.file, question.neighbours
            asked = request(question.data, file.relative, file.config, nearby)
            group = groups.setdefault(self.summarizer(file), {})
            group[at] = replace(asked, path=file.path)
        for summarizer, requests in groups.items():
            found = summarizer.suggest(list(requests.values()), self._cache)
            answers.update(zip(requests, found, strict=True))
        return [answers[at] for at in range(len(questions))]

    def summarizer(self, file: File) -> Summarizer:
        """Return the checkpoint that the file's settings name."""
        key = file.config.model, file.config.device, file.config.budget
        if key not in self._summarizers:
            self._summarizers[key] = Summarizer(file.config, self._observer)
        return self._summarizers[key]

    def _folder(self, folder: Path) -> Folder:
        if folder not in self._folders:
            self._folders[folder] = found = Folder()
            for name, text in folder_texts(folder).items():
                docstring = language_of(name).leading_docstring(text)[0]
                found.add(name, first_sentence(docstring), text)
        return self._folders[folder]


def in_batches(files: Sequence[T]) -> Iterator[Sequence[T]]:
    """Cut a list of files into batches of nearly equal size."""
    count = -(-len(files) // FILES_AT_ONCE)
    for index in range(count):
        yield files[index * len(files) // count : (index + 1) * len(files) // count]


def request(
    data: bytes | str, path: str, config: Config, nearby: tuple[tuple[str, str], ...]
) -> Request:
    """Put a file to the model, which must not see an empty or stale docstring."""
    language = language_of(path)
    code = data if isinstance(data, str) else language.decode(data)
    source = Source(language.without_docstring(code), path, nearby)
    return Request(Path(path), source, config.line_length - language.QUOTES)
