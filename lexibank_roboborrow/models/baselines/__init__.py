"""The published methods, implemented as their papers describe them."""
