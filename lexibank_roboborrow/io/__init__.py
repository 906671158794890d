"""Reading and writing tables and other files, with no linguistic logic."""
