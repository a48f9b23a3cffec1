"""Write module docstrings with a small local model, and keep them true.

The public surface is the ``filesum`` command (its flags, exit codes, settings,
JSON output and stored formats) and the names in ``__all__``. Every submodule is
internal and may change in any release.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"
__all__ = [
    "FilesumError", "Finding", "Map", "Observer", "Refusal", "Report", "Result",
    "Suggestion", "Summary", "__version__", "check", "map_repository", "suggest",
    "summarize",
]  # fmt: skip

if TYPE_CHECKING:
    from filesum.api import Map, Summary, check, map_repository, suggest, summarize
    from filesum.errors import FilesumError
    from filesum.findings.finding import Finding, Refusal, Report
    from filesum.model.choice import Suggestion
    from filesum.project.observer import Observer, Result
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'filesum' has no attribute {name!r}")
        return getattr(import_module("filesum.api"), name)
