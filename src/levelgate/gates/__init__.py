"""Regions and populations as gates, and applying a gate."""
