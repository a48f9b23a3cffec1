"""Choose the one screen of folders with which a large repository's map opens."""

from filesum.languages.structure import folder_of
from filesum.overview.survey import Folder, Overview

LARGE = 80  # Modules, listed or not.
_LINES = 24
_FEWEST_SHOWN = 3
_WORTH_OPENING = 20  # Modules.


def first_screen(overview: Overview) -> list[tuple[int, Folder | int]]:
    """Return each line's depth and folder, or its number of folders not shown.

    Folders are opened level by level, the largest first, while there is room.
    """
    everything = len(overview.entries) + len(overview.others)
    if not overview.has_screen or everything < LARGE or len(overview.folders) < 2:
        return []
    below: dict[str, list[Folder]] = {}
    for folder in sorted(overview.folders.values(), key=_importance):
        below.setdefault(folder_of(folder.path), []).append(folder)

    def children(path: str) -> list[Folder]:
        found = []
        for folder in below.get(path, []):
            # A folder that holds only one other, such as src/, takes no line.
            while len(inner := below.get(folder.path, [])) == 1 and (
                inner[0].modules == folder.modules
            ):
                folder = inner[0]
            found.append(folder)
        return found

    shown: dict[str, list[Folder]] = {}
    depths = {"": 0}
    room, waiting = _LINES, list[Folder]()
    path, share = "", _LINES
    while True:
        found = children(path)
        if not path and len(found) > _LINES // 2 and children(found[0].path):
            share = _LINES // 2  # Leave room to look into the main folders.
        if len(found) <= share or share > _FEWEST_SHOWN:
            shown[path] = found if len(found) <= share else found[: share - 1]
            depths |= {f.path: depths[path] + 1 for f in shown[path]}
            room -= min(len(found), share)
            waiting += [
                f
                for f in shown[path]
                if not f.is_test and f.path in below and f.modules >= _WORTH_OPENING
            ]
        if not waiting:
            break
        waiting.sort(key=lambda f: (f.is_aside, depths[f.path], *_importance(f)))
        folder = waiting.pop(0)
        rivals = sum(each.modules for each in waiting if not each.is_aside)
        fair = round(room * folder.modules / (folder.modules + rivals))
        path, share = folder.path, min(room, max(fair, _FEWEST_SHOWN + 1))

    def lines(path: str, depth: int) -> list[tuple[int, Folder | int]]:
        found: list[tuple[int, Folder | int]] = []
        for folder in shown[path]:
            found.append((depth, folder))
            found += lines(folder.path, depth + 1) if folder.path in shown else []
        hidden = len(children(path)) - len(shown[path])
        return [*found, (depth, hidden)] if hidden else found

    return lines("", 0)


def about(count: int) -> int:
    """Keep the first digit, so that the page does not change with every new file."""
    unit: int = 10 ** (len(str(count)) - 1)
    return count // unit * unit


def _importance(folder: Folder) -> tuple[bool, bool, int, str]:
    return folder.is_test, folder.is_aside, -about(folder.modules), folder.path
