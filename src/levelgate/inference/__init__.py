"""Tests under the study design."""
