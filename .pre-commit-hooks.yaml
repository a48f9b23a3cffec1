# Each hook runs as one process, so that git's history is walked, and the model is
# loaded, only once.
- id: filesum-check
  name: filesum check
  description: Find missing, misplaced, dangling and stale module docstrings.
  entry: filesum check
  language: python
  files: \.py$
  require_serial: true

- id: filesum-summarize
  name: filesum summarize
  description: Write a module docstring into each long file that has none.
  entry: filesum summarize
  language: python
  additional_dependencies: [".[model]"]
  files: \.py$
  require_serial: true

- id: filesum-docs
  name: filesum docs
  description: Fail when the map of the repository is out of date.
  entry: filesum docs --check
  args: [--output, docs/map.md]
  language: python
  pass_filenames: false
  # Deleting a module changes the map too, and pre-commit lists no deleted file.
  always_run: true
