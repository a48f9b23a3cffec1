"""Decide which files need a line, ask the model for it, and write it."""
