"""Write module docstrings with a small local model, and keep them true.

The public surface is the ``filesum`` command (its flags, exit codes, settings,
JSON output and stored formats) and the names in ``__all__``. Every submodule is
internal and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "CloneGroup", "CloneMember", "Clones", "Coverage", "FilesumError", "Finding",
    "Map", "Match", "Observer", "Refusal", "Report", "Result", "Suggestion", "Summary",
    "__version__", "check", "find_clones", "map_repository", "search", "suggest",
    "summarize",
]  # fmt: skip

if TYPE_CHECKING:
    from filesum.api.checks import check
    from filesum.api.clones import CloneGroup, CloneMember, Clones, find_clones
    from filesum.api.maps import Map, map_repository
    from filesum.api.search import Match, search
    from filesum.api.summaries import Summary, suggest, summarize
    from filesum.errors import FilesumError
    from filesum.findings.finding import Coverage, Finding, Refusal, Report
    from filesum.model.choice import Suggestion
    from filesum.project.observer import Observer, Result
else:
    _HOMES = {
        "api.checks": ("check",),
        "api.clones": ("CloneGroup", "CloneMember", "Clones", "find_clones"),
        "api.maps": ("Map", "map_repository"),
        "api.search": ("Match", "search"),
        "api.summaries": ("Summary", "suggest", "summarize"),
        "errors": ("FilesumError",),
        "findings.finding": ("Coverage", "Finding", "Refusal", "Report"),
        "model.choice": ("Suggestion",),
        "project.observer": ("Observer", "Result"),
    }

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"filesum.{home}"), name)
        raise AttributeError(f"module 'filesum' has no attribute {name!r}")
