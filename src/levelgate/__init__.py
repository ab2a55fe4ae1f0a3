"""Level set clustering and subject classification for flow cytometry cohorts."""

from lazy_loader import attach_stub

# The names in __init__.pyi load on first use, so that a job pays only for the libraries it needs.
__getattr__, __dir__, __all__ = attach_stub(__name__, __file__)
