"""The file that a map is written to, and the part of it that is ours."""

import re
from dataclasses import dataclass
from pathlib import Path

from filesum.errors import FilesumError
from filesum.overview.formats import SIGNATURE

START, END = "<!-- filesum:start -->", "<!-- filesum:end -->"
# A fenced block is matched only so that the markers in it are passed over.
_MARKER = re.compile(
    rb"^(`{3,}|~{3,})[^\n]*\n(?:.*?\n)??\1"
    rb"|(?:^|(?<=\A\xef\xbb\xbf))[ \t]*(<!-- filesum:start -->)"
    rb"|(?<!`)(<!-- filesum:end -->)",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Page:
    """A file's bytes, cut around the map."""

    before: bytes = b""
    ours: bytes = b""
    after: bytes = b""

    @property
    def text(self) -> str:
        """The map that is there now."""
        return self.ours.decode("utf-8-sig", "replace").replace("\r\n", "\n")

    def holding(self, text: str) -> bytes:
        """Return the file with a new map, in the line endings that it has."""
        first_line = (self.before + self.ours + self.after).partition(b"\n")[0]
        ending = "\r\n" if first_line.endswith(b"\r") else "\n"
        text = f"\n{text}\n" if self.before else text
        return self.before + text.replace("\n", ending).encode() + self.after

    def is_current(self, text: str) -> bool:
        """Say whether the file holds this map."""
        return self.text.strip() == text.strip()


def read_page(path: Path) -> Page:
    """Read the output file, refusing one whose text the map would destroy."""
    if path.resolve().suffix in (".py", ".pyw", ".pyi"):
        raise FilesumError(
            f"{path} is Python source, which `filesum docs` never edits."
        )
    data = path.read_bytes() if path.is_file() else b""
    markers = [match for match in _MARKER.finditer(data) if not match[1]]
    if [match.lastindex for match in markers] == [2, 3]:
        start, end = markers[0].end(), markers[1].start()
        return Page(data[:start], data[start:end], data[end:])
    if markers:
        raise FilesumError(f"{path} must have one {START} and then one {END}.")
    if data.strip() and SIGNATURE.encode() not in data:
        raise FilesumError(
            f"{path} holds text that is not a map in UTF-8. Put the lines {START} and "
            f"{END} where the map belongs, or delete the file."
        )
    return Page(ours=data)
