"""Every setting, with its default and description."""
