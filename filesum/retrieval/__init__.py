"""Find code: by what a query says of it, or by its likeness to other code."""
