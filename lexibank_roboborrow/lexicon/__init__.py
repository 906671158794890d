"""Lexical data and its indexes. This package alone masks a word's own dictionary entry."""
