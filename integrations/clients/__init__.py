"""Connecting assistants: their configuration files, and editing those without harm."""
