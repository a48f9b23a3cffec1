"""The record of a parsed file, and what a language must provide."""
