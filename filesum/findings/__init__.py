"""What a finding is, the baseline, and a writer for each output format."""

from filesum.findings import github, json, text

FORMATS = {"text": text.lines, "json": json.lines, "github": github.lines}
