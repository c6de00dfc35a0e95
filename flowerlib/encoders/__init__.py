"""Descriptors → one vector per photo."""
