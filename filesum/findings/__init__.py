"""What a finding is, the baseline, and a writer for each output format."""
