"""Partitions, kernel estimates, bandwidths and integrated error."""
