"""The table of samples and the study design: reading, checking and matching them."""
