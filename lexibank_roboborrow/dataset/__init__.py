"""Building cldf/ from raw/, and loading it into LingPy."""
