"""The papers' experiments and the studies, as tables."""
