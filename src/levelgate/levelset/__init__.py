"""Level set trees, and clustering by their modes."""
