"""How the library tells its caller what is happening, since it prints nothing."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class Result:
    """What happened to one file, or would. ``text`` is the line, or else the reason."""

    path: Path
    status: Literal["wrote", "skipped", "refused"]
    text: str
    replaced: str = ""  # The stale summary.
    old: bytes = b""  # The file before and after an edit that was not written.
    new: bytes = b""


class Observer:
    """Override any of these to follow a call. They run in the caller's thread."""

    def note(self, text: str) -> None:
        """Hear a remark that is no part of the result."""

    def progress(self, label: str, done: int, total: int) -> None:
        """Hear how far a slow step has come."""

    def result(self, result: Result) -> None:
        """Hear of a file as soon as `summarize` has dealt with it."""

    def model_loaded(self) -> None:
        """Hear that the model is in memory, and about to run."""

    def spread(self, parse: Callable[[Path], T], paths: Sequence[Path]) -> Iterable[T]:
        """Parse the files that the cache lacks: as `map` does, or a process pool's."""
        return map(parse, paths)


def tracked(items: Iterable[T], label: str, total: int, to: Observer) -> Iterator[T]:
    """Yield the items, and report how many are done."""
    to.progress(label, 0, total)
    for done, item in enumerate(items, 1):
        yield item
        to.progress(label, done, total)
