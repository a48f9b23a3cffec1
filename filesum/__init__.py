"""Write module docstrings with a small local model, and keep them true.

The public surface is the ``filesum`` command (its flags, exit codes, settings,
JSON output and stored formats) and the names in ``__all__``. Every submodule is
internal and may change in any release.
"""

__version__ = "0.1.0"
__all__ = ["__version__"]
