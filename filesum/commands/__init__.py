"""One module per command: options in, library call, report out."""
