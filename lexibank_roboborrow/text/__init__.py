"""Text processing: normalised spellings, phonemes and alignments of words."""
