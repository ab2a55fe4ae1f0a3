"""Outlying events and outlying samples."""
