"""One sample, from raw to clean."""
