"""A project on disk: its settings, files, git repository, cache and safe writes."""
