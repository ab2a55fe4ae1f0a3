"""The offline pages: the report of a cohort, and the explorer of one sample."""
