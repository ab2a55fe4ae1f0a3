"""Regions and populations as gates, applying a gate, and counting many at once."""
