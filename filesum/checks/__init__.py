"""The rules of ``filesum check``, a file each, and the history that they read."""
