"""A tube's populations: their shares, marker levels, names and exports."""
