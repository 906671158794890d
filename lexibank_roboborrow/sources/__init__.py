"""Dictionary input: one reader per format, all of which produce the records of `records`."""
