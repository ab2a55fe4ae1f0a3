"""Feature significance (Duong, Cowling, Koch and Wand, 2006) in 1 to 4 dimensions."""
