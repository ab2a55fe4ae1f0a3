"""Gaussian mixtures, and a cohort with the design of the FlowCAP-II AML data."""
