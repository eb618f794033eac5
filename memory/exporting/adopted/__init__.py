"""Instruction files that people wrote, kept true in place."""
