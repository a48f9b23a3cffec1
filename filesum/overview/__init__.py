"""The map of a repository that ``filesum docs`` makes."""
