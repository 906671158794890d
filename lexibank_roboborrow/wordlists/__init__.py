"""One wordlist in memory, with a reader and a writer for each format."""
