"""The stored model: training it, opening it, and scoring subjects with it."""
