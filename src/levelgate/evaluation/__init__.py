"""How well subjects are classified, and whether that is more than chance or a nuisance."""
