"""The exception type whose messages are shown to users."""


class RoboborrowError(ValueError):
    """Invalid input. The message names the cause and, where there is one, the fix."""
