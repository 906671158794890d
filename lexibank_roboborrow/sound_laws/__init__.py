"""Sound laws and regular reflexes, fitted to inherited words."""
