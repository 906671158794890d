"""Where did this word come from?"""
