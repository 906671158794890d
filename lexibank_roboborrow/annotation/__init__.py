"""Loan detection in a user's wordlist, which preserves the review, and its output formats."""
