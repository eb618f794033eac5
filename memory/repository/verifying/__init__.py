"""Checking cores against the default branch of their repository."""
