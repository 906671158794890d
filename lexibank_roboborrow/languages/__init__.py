"""Languages by name or code: Glottolog's tree, and Wiktionary's codes and ancestors."""
