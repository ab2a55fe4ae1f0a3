"""From a tube's events to each subject's features. `registry` lists the methods."""
