"""Estimators, the trained models built from them, and the model file format."""
