"""HTML pages, and the tables and figures of the two reproduced papers."""
