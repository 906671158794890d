"""The features of word pairs. Each is implemented once, and any model may use it."""
