"""The tasks, one package each, and the generic code that predicts, trains and explains."""
