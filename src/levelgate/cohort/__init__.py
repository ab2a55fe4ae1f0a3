"""Pooled tubes, the methods' features, their evaluation, and the model."""
