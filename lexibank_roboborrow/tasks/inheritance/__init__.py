"""Was this word inherited from the ancestor, or borrowed from it?"""
