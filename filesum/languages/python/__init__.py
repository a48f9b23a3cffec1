"""All that knows Python's syntax."""
