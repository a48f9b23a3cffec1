"""Find the same code in two places: fingerprints, matching, and groups."""
