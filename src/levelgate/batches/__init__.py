"""Aligning batches: events in, events out. Nothing here sees an outcome."""

SAMPLES = ""  # The one material of a cohort without controls.
