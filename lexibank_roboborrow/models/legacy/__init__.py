"""Migrations of model files in earlier formats."""
