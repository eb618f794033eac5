"""Verdicts and explicit acts, and what they do to long-term memory."""
