"""The origin model: retrieval of a word's candidate sources, and a ranker of hypotheses."""
