"""Which of two languages lent the word to the other?"""
