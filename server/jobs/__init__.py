"""Sleeps and redrafts in the background."""
