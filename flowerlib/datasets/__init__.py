"""Labelled photos, and their division into training and test photos."""
